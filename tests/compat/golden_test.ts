import assert from "node:assert/strict";
import { Ending } from "../../protocol/mission/facts.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { GOLDEN, GOLDEN_FOLDER, makeGolden } from "../support/golden.ts";

const stored = (name) => Deno.readFile(new URL(`${name}.json`, GOLDEN_FOLDER));

async function summary(bytes) {
  const { verdict, flaw, receipt } = await audit(bytes);
  assert.equal(flaw, undefined);
  return [verdict, receipt.predicate.outcome, receipt.predicate.ending];
}

for (const [name, { expected, play }] of Object.entries(GOLDEN)) {
  Deno.test(`the golden dossier ${name} audits as ${expected.join(", ")}`, async () => {
    assert.deepEqual(await summary(await stored(name)), expected);
    // The drill takes real time, and the reference party's tests play it.
    if (play) assert.deepEqual(await summary(utf8(await makeGolden(name))), expected);
  });
}

Deno.test("every ending has a golden dossier, and none goes unaudited", async () => {
  const endings = Object.values(GOLDEN).map(({ expected }) => expected[2]);
  assert.deepEqual(new Set(endings), new Set(Ending.options));
  const files = await Array.fromAsync(Deno.readDir(GOLDEN_FOLDER), ({ name }) => name);
  assert.deepEqual(files.sort(), Object.keys(GOLDEN).map((name) => `${name}.json`).sort());
});

Deno.test("the golden drill shows a default and a replacement", async () => {
  const { drill, roles } = (await audit(await stored("drill"))).receipt.predicate;
  assert.ok(drill);
  assert.ok(roles.some(({ holders }) => holders.length === 2 && holders[0].left === "silent"));
});
