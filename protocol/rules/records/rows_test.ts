import assert from "node:assert/strict";
import * as fc from "fast-check";
import Papa from "papaparse";
import { RowScanner } from "./rows.ts";

function scan(text: string): { line: number; cells: readonly string[] }[] {
  const scanner = new RowScanner("a.csv", text, ",");
  const rows = [];
  for (let row = scanner.next(); row; row = scanner.next()) {
    rows.push({ line: row.line, cells: row.cells });
  }
  return rows;
}

Deno.test("lines are counted through quoted and mixed line ends", () => {
  assert.deepEqual(scan('"a\r\nb\rc"\n\r\nd\re').map(({ line }) => line), [1, 5, 6]);
});

Deno.test("the scanner agrees with Papa Parse on the cells, and on what is malformed", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'ab,"\n'), maxLength: 14 }), (text) => {
      const peer: { data: string[][]; errors: unknown[] } = Papa.parse(text, {
        delimiter: ",",
        newline: "\n",
      });
      if (peer.errors.length > 0) return assert.throws(() => scan(text), /a quote opens a cell/);
      const filled = peer.data.filter((cells) => cells.some((cell) => cell !== ""));
      assert.deepEqual(scan(text).map(({ cells }) => cells), filled);
    }),
    { seed: 6, numRuns: 3000 },
  );
});
