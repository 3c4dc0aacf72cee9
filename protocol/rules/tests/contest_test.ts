import assert from "node:assert/strict";
import { utf8 } from "../../text/decode.ts";
import { patchSizeOf, winnerOf } from "./contest.ts";
import { shortfallUnder } from "./counts.ts";

const entry = (median, lines = 1, bytes = 1) => (
  { score: median && { median, unpatched: 12, unpatchedBest: 10, runs: 5 }, lines, bytes }
);

Deno.test("the lowest median wins if it beats the unpatched tree's best, or else the smallest", () => {
  for (
    const [entries, winner] of [
      [[entry(9), entry(3, 500), entry(11)], 1],
      [[entry(10), entry(11), entry(undefined)], -1],
      [[entry(3, 2), entry(3, 1)], 1],
      [[entry(undefined, 3, 1), entry(undefined, 2, 9), entry(undefined, 2, 8)], 2],
      [[entry(undefined), entry(undefined)], 0],
      [[], -1],
    ]
  ) assert.equal(winnerOf(entries), entries[winner]);
});

Deno.test("a patch's size is its changed lines, and not its context", () => {
  const patch = utf8("--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n");
  assert.deepEqual(patchSizeOf(patch), { lines: 2, bytes: patch.length });
});

Deno.test("a pass has a score if its rule has a score command, and only then", () => {
  const none = { met: 0, of: 0 };
  const counts = {
    fix: none,
    keep: { met: 1, of: 1 },
    hidden: none,
    added: none,
    decoys: none,
    mutants: none,
  };
  const { score } = entry(11);
  assert.equal(shortfallUnder({ score: "bench" }, counts, score), undefined);
  assert.match(shortfallUnder({ score: "bench" }, counts), /no score was given/);
  assert.match(shortfallUnder({ fix: [] }, counts, score), /no score command/);
});
