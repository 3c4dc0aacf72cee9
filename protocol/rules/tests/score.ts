import * as z from "zod";

/** How often the score command runs on each of the patched and the unpatched tree. */
export const SCORE_RUNS = 5;

/** What a runner measured. Lower is better. */
export const Score = z.strictObject({
  median: z.number().describe("Of the runs with the patch."),
  unpatched: z.number().describe("The median of the runs without it."),
  unpatchedBest: z.number().describe("The lowest of the runs without it."),
  runs: z.int().min(1).describe("On each of the two trees."),
});
export type Score = z.infer<typeof Score>;

/** Whether a patch did better than any run of the unpatched tree, and so than its noise. */
export function beatsUnpatched({ median, unpatchedBest }: Score): boolean {
  return median < unpatchedBest;
}

/** `score 12 (unpatched 40, at best 38)`. Receipts hold it, so it never changes. */
export function describeScore(score: Score): string {
  const { median, unpatched, unpatchedBest } = score;
  const verdict = beatsUnpatched(score) ? "" : ", no better";
  return `score ${median}${verdict} (unpatched ${unpatched}, at best ${unpatchedBest})`;
}
