import assert from "node:assert/strict";
import { endOfWait } from "./board.ts";

Deno.test("long waits that begin within a second end together, and never late", () => {
  const ends = [7000, 7000.5, 7999, 8000].map((now) => endOfWait(now, 50_000));
  assert.deepEqual(ends, [57_000, 57_000, 57_000, 58_000]);
});

Deno.test("a short wait takes all of its time", () => {
  assert.deepEqual([0, 100, 19_999].map((ms) => endOfWait(7500, ms)), [7500, 7600, 27_499]);
});
