import assert from "node:assert/strict";
import { utf8 } from "../../../protocol/text/decode.ts";
import { dryRun } from "../../work/dry_run.ts";
import { prepare } from "../prepare.ts";
import { withWeaknesses } from "./mod.ts";

const REPO = ["package.json", "Makefile", "check.sh", "src/a.js", "tests/test_a.py"];
const files = {
  open: (name) =>
    Promise.resolve({
      kind: "folder",
      name,
      skipped: [],
      files: REPO.map((path) => ({ path, bytes: utf8("a\nb\nc\nd\n"), executable: false })),
    }),
};
const GIT = { name: "repo", git: "https://example.com/a.git", commit: "a".repeat(40) };
const TABLE = { name: "in.csv", text: "id,label\n1,bug\n" };
const COVERS = { rule: "covers", source: "in.csv", key: "id" };

function mission(inputs, outputs, more = {}) {
  const roles = { doer: { skills: ["x"], outputs } };
  return prepare({ title: "T", goal: "G", inputs, roles, ...more }, files);
}

async function warnings(inputs, outputs, more, options) {
  return (await withWeaknesses(await mission(inputs, outputs, more), options)).warnings.join("\n");
}

Deno.test("a lazy delivery that passes is named, with a rule that would stop it", async () => {
  const cases = [
    [[], "a.md", { rule: "text", words: { max: 9 } }, /an empty file as a.md.*words/],
    [[], "a.md", { rule: "text", headings: ["Changes"] }, /its headings alone/],
    [[], "a.json", { rule: "schema", schema: { type: "object" } }, /an empty object.*required/],
    [[], "a.csv", { rule: "table", columns: { id: "string" }, rows: { min: 0 } }, /a header/],
    [[TABLE], "a.csv", COVERS, /a copy of in.csv as a.csv.*answers rule/],
    [["repo"], "a.patch", { rule: "patch", allow: ["src/**"] }, /only adds a comment.*tests rule/],
    [[GIT], "a.patch", { rule: "patch", allow: ["src/*.{js,ts}"] }, /only adds a comment/],
    [[TABLE], "a.patch", { rule: "patch", target: "in.csv" }, /only adds a comment/],
  ];
  for (const [inputs, name, rule, warning] of cases) {
    assert.match(await warnings(inputs, { [name]: [rule] }), warning);
    assert.equal(await warnings(inputs, { [name]: [rule, { rule: "review" }] }), "");
  }
  const table = { rule: "table", columns: { score: "number" } };
  assert.equal(await warnings([TABLE], { "a.csv": [COVERS, table] }), "");
});

Deno.test("trials that there is no time for are named", async () => {
  const told = await warnings([TABLE], { "a.csv": [COVERS] }, {}, { withinMs: 0 });
  assert.match(told, /^Not every lazy delivery was tried on "a.csv"/);
});

Deno.test("an input that no rule reads is named", async () => {
  const outputs = { "a.md": [{ rule: "text", contains: ["done"] }] };
  assert.match(await warnings([TABLE], outputs), /^No rule reads the input "in.csv"/);
  outputs["a.md"].push({ rule: "command", run: "true" });
  assert.equal(await warnings([TABLE], outputs), "");
});

Deno.test("a command whose script the patch may change is named", async () => {
  const of = (run, patch, input = "repo") =>
    warnings([input], { "a.patch": [{ rule: "patch", ...patch }, { rule: "command", run }] });
  const cases = [
    ["npm test", /"package.json", "tests\/test_a.py".*tests rule/],
    ["make check", /"Makefile"/],
    ["sh ./check.sh", /"check.sh"/],
    ["python -m pytest -q", /"conftest.py", "tests\/test_a.py"/],
  ];
  for (const [run, warning] of cases) {
    assert.match(await of(run, {}), warning);
    assert.equal(await of(run, { allow: ["src/**"] }), "");
  }
  assert.match(await of("pytest", { deny: ["tests/**"] }), /change "conftest.py", and/);
  assert.match(await of("npm run lint", {}, GIT), /"package.json"/);
  assert.equal(await of("npm run lint", { deny: ["package.json"] }, GIT), "");
});

Deno.test("a sealed file that no rule uses is refused, though the library prepares it", async () => {
  const sealed = [{ name: "gold.csv", text: "id,label\n1,request\n" }];
  const unused = await mission([TABLE], { "a.csv": [COVERS] }, { sealed });
  await assert.rejects(withWeaknesses(unused), ({ problems: [{ where, message }] }) => {
    assert.match(`${where} ${message}`, /^sealed\[0\] no rule uses "gold.csv".*`hidden`.*`tests`/);
    return true;
  });
  const answers = { rule: "answers", sealed: "gold.csv", key: "id", field: "label" };
  assert.equal(await warnings([TABLE], { "a.csv": [COVERS, answers] }, { sealed }), "");
  const hidden = { sealed: [{ name: "gold.csv", hidden: true }] };
  assert.doesNotMatch(await warnings([TABLE], { "a.csv": [COVERS] }, hidden), /gold/);
});

Deno.test("a merge is held to each earlier role's labels, which those must be asked for", async () => {
  const labeller = (name, column) => ({
    skills: ["x"],
    outputs: { [name]: [{ rule: "table", columns: { id: "integer", [column]: "string" } }] },
  });
  const keeps = ["a.csv", "b.csv"].map((source) => ({ ...COVERS, source, keep: ["label"] }));
  const merger = { skills: ["x"], after: ["a", "b"], outputs: { "all.csv": keeps } };
  const roles = { a: labeller("a.csv", "label"), b: labeller("b.csv", "tag"), merger };
  const { posting, parcel, warnings } = await withWeaknesses(await mission([], {}, { roles }));
  assert.deepEqual([posting.rulesVersion, posting.features], [2, ["covers-keep"]]);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /all.csv must keep "label" of b.csv/);

  const codes = async (merged) => {
    const outputs = Object.entries({ "a.csv": "1,bug", "b.csv": "2,wish", "all.csv": merged })
      .map(([name, rows]) => ({ name, bytes: utf8(`id,label\n${rows}`), public: [] }));
    const results = await dryRun({ posting, read: parcel.read, delivered: new Map() }, outputs);
    return results.filter(({ output }) => output === "all.csv").map(({ code }) => code);
  };
  assert.deepEqual(await codes("2,wish\n1,bug"), ["ok", "ok"]);
  assert.deepEqual(await codes("2,junk\n1,bug"), ["ok", "changed_value"]);
});
