import assert from "node:assert/strict";
import { RULE_KINDS } from "../../protocol/rules/kinds.ts";
import { READING_CODES, RULE_CODES } from "../support/reference/rule_codes.ts";
import { ROOT, sourceFiles } from "../support/sources.ts";

const read = (path) => Deno.readTextFileSync(ROOT + path);
const LISTED = new Set([READING_CODES, ...Object.values(RULE_CODES)].flatMap(Object.keys));

Deno.test("the reference lists the codes of every rule, and only codes that the source has", () => {
  assert.deepEqual(Object.keys(RULE_CODES), Object.keys(RULE_KINDS));
  const source = sourceFiles().map(read).join("\n");
  const isGiven = (code) => source.includes(`"${code}"`) || source.includes(`  ${code}: `);
  assert.deepEqual([...LISTED].filter((code) => !isGiven(code)), []);
});

Deno.test("the reference lists each code that a rule's source fails or waits with", () => {
  const given = sourceFiles().filter((file) => /^(protocol\/rules|actors\/github)\//.test(file))
    .flatMap((file) => [
      ...read(file).matchAll(/\b(?:fail|pending|unreadable|Refused|findings\.add)\(\s*"(\w+)"/g),
    ]).map(([, code]) => code);
  assert.ok(given.length > 40);
  assert.deepEqual(given.filter((code) => !LISTED.has(code)), []);
});

Deno.test("the reference lists each code of the released verdicts under its own rule", () => {
  const folder = "fixtures/release_1/verdicts";
  for (const { name } of Deno.readDirSync(ROOT + folder)) {
    const kind = name.replace(".jsonl", "");
    const readsRecords = ["table", "covers", "quotes"].includes(kind);
    const codes = { ok: "", ...RULE_CODES[kind], ...readsRecords && READING_CODES };
    for (const [, code] of read(`${folder}/${name}`).matchAll(/"status":"\w+","code":"(\w+)"/g)) {
      assert.ok(code in codes, `${kind} gives ${code}`);
    }
  }
});
