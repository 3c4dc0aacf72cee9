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

Deno.test("a decomposed key is another key, and the reason says why", async () => {
  await trial(fileOf("id\ncaf\u00e9")).fails(
    "id\ncafe\u0301",
    "missing_key",
    /is decomposed \(NFD/,
  );
  await trial(fileOf("id\ncafe\u0301")).fails("id\ncaf\u00e9", "missing_key", /is composed \(NFC/);
});

const keeping = (text: string, keep = ["label"]) => trial(fileOf(text), { keep });

Deno.test("keep holds each record of a known key to the source", async () => {
  const labels = keeping("id,label\n1,bug\n2,billing\n");
  await labels.passes('[{"id":2,"Label":"billing"},{"id":1,"label":"bug"},{"id":3,"label":"x"}]');
  await labels.fails("id,label\n1,billing\n2,bug\n", "changed_value");
  await labels.fails("id,label\n1,bug\n2,billing\n1,junk\n", "changed_value", /row 3/);
  await labels.fails("id\n1\n2\n", "missing_column");
  await labels.fails("id,label\n1,junk\n", "missing_key");
  const [{ message, ...parts }] = (await labels.check("id,label\n2,junk\n1,bug\n")).reasons;
  assert.match(message, /expected "billing", .* line 3 of "in.csv", found "junk"/);
  assert.deepEqual(
    parts,
    { file: "out", line: 2, row: 1, field: "label", expected: "billing", found: "junk" },
  );
});

Deno.test("any one of a repeated key's records may be kept, but not a mix of them", async () => {
  const twice = keeping("id,a,b\n1,x,y\n1,p,q\n", ["a", "b"]);
  for (const rows of ["1,x,y", "1,p,q", "1,p,q\n1,x,y"]) await twice.passes(`id,a,b\n${rows}`);
  await twice.fails("id,a,b\n1,x,q", "changed_value");
});

Deno.test("keep compares values, and not how they were saved", async () => {
  const file = (label: unknown) => JSON.stringify([{ id: 1, label }], null, 1);
  const rule: CoversRule = { rule: "covers", source: "in", key: "id", keep: ["label"] };
  const from = (label: unknown) => new RuleTrial(covers, rule, "out", { in: fileOf(file(label)) });
  const equal = [
    ["a  b\r\nc ", "a b\nc"],
    ["caf\u00e9", "cafe\u0301"],
    ["it's", "it\u2019s"],
    [-17, "\u221217"],
    ["", null],
    [true, "TRUE"],
    [1234.5, "1234.50", "1.2345E+3", "1,234.5", "1234,5", "1.234,50", "1\u00a0234,5"],
    ["2024-01-31", "2024/1/31", "2024-01-31 00:00:00", "2024-01-31T00:00"],
    [["a", 1], '["a",1]'],
  ];
  for (const [first, ...others] of equal) {
    for (const other of others) await from(first).passes(file(other));
  }
  const different = [
    ["Bug", "bug", /letter case/],
    ["007", 7, /lost what stood in front/],
    ["+4930", 4930, /lost what stood in front/],
    [1234, "1,234", /decimal comma or a thousands separator/],
    [1.234, "1,234", /decimal comma or a thousands separator/],
    ["12345678901234567", "1.23457E+16", /drops digits/],
    ["2024-02-01", "01/02/2024", /another spelling of a date/],
    ["2024-02-01T10:00", "2024-02-01", /keep the source's value/],
    [25000, "25.000", /thousands separators/],
    [-1, 1, /keep the source's value/],
    [0, "", /found ""/],
  ];
  for (const [before, after, cause] of different) {
    await from(before).fails(file(after), "changed_value", cause);
  }
});

Deno.test("a date that ends with its year is read where its column proves the order", async () => {
  const dates = keeping("id,label\n1,2024-01-31\n2,2024-02-01");
  await dates.passes("id,label\n1,31.01.2024\n2,01.02.2024");
  await dates.passes("id,label\n1,1/31/2024 0:00\n2,2/1/2024");
  await dates.fails("id,label\n1,31/01/2024\n2,02/01/2024", "changed_value", /row 2/);
  await keeping("id,label\n1,01/02/2024").passes("id,label\n1,01/02/2024\n2,31/01/2024");
});

Deno.test("columns that cannot be kept are refused at posting", async () => {
  const faults = (...keep: string[]) => keeping("id,label\n1,a", keep).faults();
  assert.match(await faults("lable"), /^keep: .*no column is named "lable"/);
  assert.match(await faults("ID"), /^keep.0: .*in the key/);
  assert.match(await faults("label", "Label"), /^keep.1: .*twice/);
});
