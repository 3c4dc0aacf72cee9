import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { GLANCE, previewOf } from "../files/preview.ts";
import { decisionOf } from "./decision.ts";

/** What is said of accepted entries, each given as its lines and its score. The unpatched is 10. */
function said(entries, base = "a".repeat(40)) {
  return decisionOf(
    { outcome: "completed" },
    entries.map(([lines, median], index) => {
      const patch = utf8(`--- a/x\n+++ b/x\n@@ -1 +1,${lines} @@\n-a\n${"+b\n".repeat(lines)}`);
      const score = median && { median, unpatched: 10, unpatchedBest: 10, runs: 5 };
      const preview = patch.length > GLANCE.bytes ? undefined : previewOf("a.patch", patch, GLANCE);
      return {
        line: { status: "completed", label: { entry: index + 1, base: base || undefined }, score },
        outputs: [{ size: patch.length, preview }],
      };
    }),
  ).words;
}

Deno.test("a page names the entry that hire takes, and never guesses one", () => {
  assert.equal(said([[99], [98]]), "Entry 2 wins, with the smallest accepted patch.");
  assert.equal(said([[1, 9], [50, 3]]), "Entry 2 wins, with the lowest score.");
  assert.match(said([[1, 10], [2, 12]]), /none is taken/);
  assert.match(said([[1, 10]]), /none is taken/);
  assert.match(said([[1, 9], [50_000, 3]]), /guildhall status names the winner/);
  assert.deepEqual([said([[1]]), said([[1, 9]]), said([[1], [2]], "")], Array(3).fill(undefined));
});
