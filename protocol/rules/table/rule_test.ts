import assert from "node:assert/strict";
import * as z from "zod";
import { RuleTrial } from "../../../tests/support/rule_trial.ts";
import { table, type TableRule, tableSchema } from "./rule.ts";

type Column = NonNullable<TableRule["columns"]>[string];

function trial(rule: Omit<TableRule, "rule">, name = "out.csv"): RuleTrial<TableRule> {
  return new RuleTrial(table, { rule: "table", ...rule }, name);
}

async function holds(
  column: Column,
  good: string[],
  code: string,
  bad: Record<string, RegExp>,
): Promise<void> {
  const one = trial({ columns: { v: column } });
  for (const value of good) await one.passes(`n;v\n1;${value}`);
  for (const [value, message] of Object.entries(bad)) {
    await one.fails(`n;v\n1;${value}`, code, message);
  }
}

const stations = trial({ key: "id", columns: { id: "integer", name: "string", opened: "date" } });

Deno.test("a reason gives the file, line, row, field, and what was expected and found", async () => {
  await stations.passes("id,name,opened,more\n1,Bern,1860-05-01,x\n");
  const { reasons } = await stations.check("id,name,opened\n\nx,Bern,1860-05-01\n");
  assert.deepEqual(reasons, [{
    message: 'out.csv, line 3, row 1, field "id": expected an integer, found "x"',
    file: "out.csv",
    line: 3,
    row: 1,
    field: "id",
    expected: "an integer",
    found: "x",
  }]);
});

Deno.test("an empty table passes only where the rule allows it", async () => {
  await stations.fails("id,name,opened\n", "row_count", /at least 1 row, found 0/);
  await stations.fails("", "empty_file");
  await trial({ rows: { max: 1 } }, "a.json").fails("[]", "row_count");
  await trial({ rows: { max: 1 } }).fails("a\n1\n2", "row_count", /at most 1 row/);
  await trial({ rows: { min: 0 }, columns: { a: "date" } }, "a.json").passes("[]");
});

Deno.test("values are held to their types, and the reason names the mistake", async () => {
  await holds("number", ["-1.5", ".5", "6e23", "+2"], "wrong_type", {
    "1,5": /has a decimal comma/,
    "1,234": /decimal comma or a thousands separator/,
    "1 234.5": /thousands separators/,
    "$5": /currency/,
    "NaN": /placeholder/,
    "#DIV/0!": /spreadsheet's error/,
    "４０": /0 to 9/,
    "inf": /not finite/,
    "0x10": /expected a number/,
  });
  await holds("integer", ["007", "123456789012345678901234567890"], "wrong_type", {
    "1.0": /decimal point/,
    "1.2E+18": /scientific notation/,
    '" 1"': /white space/,
  });
  await holds("boolean", ["true", "FALSE"], "wrong_type", { yes: /another spelling/ });
  await holds("date", ["2000-02-29", "2024-01-31T23:59:00.5+01:00"], "wrong_type", {
    "01/02/2024": /another spelling of a date/,
    "1900-02-29": /no such day/,
    "2024-01-31 10:00": /write a T/,
    "45123": /day number/,
  });
  await holds("string", ["0"], "missing_value", { "": /no value/, '" "': /no value/ });
});

Deno.test("in JSON, a value must also be of the right kind", async () => {
  const typed = trial(
    { columns: { n: "integer", s: { type: "string", optional: true } } },
    "a.jsonl",
  );
  await typed.passes('{"n":1}\n{"n":2,"s":null}');
  await typed.fails('{"n":"1"}', "wrong_type", /without quotes/);
  await typed.fails('{"n":1,"s":2}', "wrong_type", /JSON number 2: write it as a string/);
  await typed.fails('{"n":1}\n{}', "missing_value", /line 2/);
});

Deno.test("enum, bounds and pattern", async () => {
  await holds({ type: "string", enum: ["open", "shut"] }, ["open"], "not_in_enum", {
    Open: /did you mean "open"/,
  });
  await holds({ type: "number", enum: [1.5] }, ["1.50"], "not_in_enum", { "15": /one of/ });
  await holds({ type: "number", min: -1, max: 0.3 }, ["-1", "0.30"], "out_of_range", {
    "0.30000000000000000001": /at most 0.3/,
    "-1e400": /at least -1/,
  });
  await holds({ type: "date", max: "2024-01-31" }, ["2024-01-31T10:00"], "out_of_range", {
    "2024-02-01": /or earlier/,
  });
  await holds({ type: "string", max: 2 }, ["😀😀"], "out_of_range", { abc: /2 characters/ });
  await holds({ type: "string", pattern: "^[A-Z]{2}$" }, ["CH"], "pattern_mismatch", {
    CHE: /a match for/,
  });
});

Deno.test("keys are unique as text", async () => {
  await trial({ key: "id" }, "a.json").passes('[{"id":9007199254740992},{"id":9007199254740993}]');
  await trial({ key: "id" }).passes("id\n007\n7\n");
  await trial({ key: "id" }).fails("id,a\n7,x\n,y", "missing_value", /key is empty/);
  await trial({ key: ["a", "b"] }).passes('a,b\n"x,y",z\nx,"y,z"\n');
  await trial({ key: ["a", "b"] }).fails(
    "a,b\n1,2\n1,3\n1,2",
    "duplicate_key",
    /"1", "2" .* row 1/,
  );
});

Deno.test("the code does not depend on the order of columns, which signing changes", async () => {
  await trial({ columns: { a: "integer", b: "date" } }).fails("a,b\nx,", "missing_value");
  await trial({ columns: { b: "date", a: "integer" } }).fails("a,b\nx,", "missing_value");
});

Deno.test("a pattern that costs too much fails the table", async () => {
  const costly = trial({ columns: { v: { type: "string", pattern: "a{1000}" } } });
  await costly.fails(`v\n${"a".repeat(300_000)}`, "too_costly");
});

Deno.test("a rule that could never pass is refused with the place and the cure", async () => {
  const cases: [Column, RegExp][] = [
    [{ type: "number", min: 2, max: 1 }, /^columns.v.min: .*swap/],
    [{ type: "integer", min: 0.2, max: 0.8 }, /no integer/],
    [{ type: "date", min: 2020 }, /YYYY-MM-DD/],
    [{ type: "boolean", max: 1 }, /remove it/],
    [{ type: "string", max: 0 }, /1 or more/],
    [{ type: "string", pattern: "(" }, /^columns.v.pattern: /],
    [{ type: "integer", enum: [1, "x"] }, /^columns.v.enum.1: .*never pass/],
    [{ type: "string", enum: [7] }, /in quotes/],
  ];
  for (const [v, fault] of cases) assert.match(await trial({ columns: { v } }).faults(), fault);
  assert.match(await trial({ rows: { min: 2, max: 1 } }).faults(), /^rows.min/);
  assert.match(await trial({ rows: { max: 0 } }).faults(), /add min: 0/);
  assert.match(await trial({ columns: { a_b: "date", AB: "date" } }).faults(), /same column/);
  assert.match(await trial({ key: ["a", "A"] }).faults(), /twice/);
  assert.match(
    await trial({ key: "a", columns: { a: { type: "date", optional: true } } }).faults(),
    /cannot be optional/,
  );
});

Deno.test("the schema teaches, drops nothing, and fits a union and JSON Schema", () => {
  const union = z.discriminatedUnion("rule", [tableSchema]);
  const told = (columns: unknown): string =>
    z.prettifyError(union.safeParse({ rule: "table", columns }).error!);
  assert.match(told({ id: "integr" }), /did you mean "integer"/);
  assert.match(told({ id: { type: "dat" } }), /did you mean "date"/);
  assert.match(told({ id: { type: "date", optionl: true } }), /optionl/);
  assert.match(told(["id"]), /name with its type/);
  assert.match(told(JSON.parse('{"__proto__":"date"}')), /__proto__/);
  for (const io of ["input", "output"] as const) {
    assert.match(JSON.stringify(z.toJSONSchema(union, { io })), /"integer","number"/);
  }
});
