import assert from "node:assert/strict";
import { csvText } from "./csv.ts";

Deno.test("text stays text in a spreadsheet, and numbers stay numbers", () => {
  const cases = [
    ['Zoë, "Z"', '"Zoë, ""Z"""'],
    ...["=1+1", "+1", "-1", "@A1", " =1", "＝1", "007", "1e5"].map((t) => [t, `"'${t}"`]),
    ["a;=1", '"a;\'=1"'],
    ["\x1b[2J=1", '"\'=1"'],
    ["\t=1", `"'\t'=1"`],
    [0, "0"],
    [0.25, "0.25"],
    [null, ""],
  ];
  for (const [cell, text] of cases) assert.equal(csvText([["a", cell]]), `\ufeff"a",${text}\r\n`);
});
