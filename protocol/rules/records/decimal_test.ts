import assert from "node:assert/strict";
import * as fc from "fast-check";
import { compareDecimals, decimalOf, reachesShare } from "./decimal.ts";

Deno.test("decimals order as doubles do, and keep going where doubles round", () => {
  const doubles = fc.double({ noNaN: true, noDefaultInfinity: true });
  fc.assert(
    fc.property(
      doubles,
      doubles,
      (a, b) => compareDecimals(decimalOf(a), decimalOf(b)) < 0 === a < b,
    ),
    { seed: 7, numRuns: 1000 },
  );
  assert(compareDecimals(decimalOf("9007199254740993"), decimalOf("9007199254740992")) > 0);
  assert.deepEqual(decimalOf("+01.50e1"), decimalOf(15));
});

Deno.test("every whole percentage is reached exactly", () => {
  for (let percent = 0; percent <= 100; percent++) {
    assert(reachesShare(percent, 100, percent / 100));
    assert(!reachesShare(percent - 1, 100, percent / 100));
  }
  assert(reachesShare(2, 3, 0.66) && !reachesShare(2, 3, 0.67) && !reachesShare(0, 3, 1e-300));
});
