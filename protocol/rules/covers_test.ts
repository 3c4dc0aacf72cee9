import assert from "node:assert/strict";
import { fileOf, RuleTrial, sealedOf } from "../../tests/support/rule_trial.ts";
import { covers, type CoversRule } from "./covers.ts";
import type { Material } from "./rule.ts";

function trial(source: Material, rule: Partial<CoversRule> = {}): RuleTrial<CoversRule> {
  const whole: CoversRule = { rule: "covers", source: "in.csv", key: "id", ...rule };
  return new RuleTrial(covers, whole, "out", { "in.csv": source, out: { kind: "awaited" } });
}

const source = fileOf("Stations\n\nID;name\n007;a\n2;b\n2;c\n");

Deno.test("every key of the source must be in the output, in any format", async () => {
  await trial(source).passes('[{"id":2},{"id":"007"},{"id":3}]');
  await trial(source).fails("id\n007\n", "missing_key", /"2", which is on line 5 of "in.csv"/);
  await trial(source).fails("id\n7\n2\n", "missing_key", /"7" is another key/);
  await trial(source).fails("[]", "missing_key");
  await trial(source).fails("name\na", "missing_column");
});

Deno.test("exact allows no other key", async () => {
  const exact = trial(source, { exact: true });
  await exact.passes("id\n2\n007\n");
  await exact.fails("id\n2\n007\n3\n", "extra_key", /line 4.*"3" is not in/);
  await exact.fails('[{"id":2},{"id":"007"},{}]', "extra_key", /key is empty/);
});

Deno.test("an empty source is covered by any readable output", async () => {
  for (const empty of ["", "id,name\n"]) await trial(fileOf(empty)).passes("[]");
  await trial(fileOf("")).fails("[{", "bad_json");
});

Deno.test("another output as the source is awaited, and may turn out unreadable", async () => {
  const { status, code } = await trial({ kind: "awaited" }).check("id\n1");
  assert.deepEqual([status, code], ["pending", "source_awaited"]);
  const late = await covers.check(
    { rule: "covers", source: "in.csv", key: "id" },
    { name: "out.jsonl", bytes: new Uint8Array() },
    new Map([["in.csv", fileOf("name\na")]]),
  );
  assert.deepEqual([late.status, late.code], ["fail", "unreadable_source"]);
});

Deno.test("a source that cannot serve is refused at posting", async () => {
  assert.match(await trial(source, { source: "im.csv" }).faults(), /^source: .*mean "in.csv"/);
  assert.match(await trial(source, { source: "out" }).faults(), /its own source/);
  assert.match(await trial(source, { key: "code" }).faults(), /^key: .*no column is named "code"/);
  assert.match(await trial(fileOf("id,a\n,x")).faults(), /^source: .*line 2.*key is empty/);
  assert.match(await trial(sealedOf("id\n1")).faults(), /would give away/);
  assert.match(await trial({ kind: "git" }).faults(), /git repository/);
});
