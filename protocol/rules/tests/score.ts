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

/** An accepted entry of a contest. */
export interface ContestEntry {
  readonly score?: Score;
  /** Its patch's added and removed lines. */
  readonly lines: number;
  readonly bytes: number;
}

/** Whether a patch did better than any run of the unpatched tree, and so than its noise. */
export function beatsUnpatched({ median, unpatchedBest }: Score): boolean {
  return median < unpatchedBest;
}

/**
 * With scores, the lowest median among those that beat the unpatched tree, or else nobody. Without
 * them, and in a tie, the smallest patch, and then the first.
 */
export function winnerOf<Entry extends ContestEntry>(entries: readonly Entry[]): Entry | undefined {
  const isScored = entries.some(({ score }) => score);
  return entries.filter(({ score }) => !isScored || (score && beatsUnpatched(score))).sort((a, b) =>
    (a.score?.median ?? 0) - (b.score?.median ?? 0) || a.lines - b.lines || a.bytes - b.bytes
  )[0];
}
