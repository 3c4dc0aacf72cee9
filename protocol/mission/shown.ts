import { describeCounts, type TestCounts } from "../rules/tests/counts.ts";
import type { Score } from "../rules/tests/score.ts";

interface Checked {
  readonly rule: string;
  readonly status: string;
  readonly counts?: TestCounts;
  readonly score?: Score;
}

/** What a runner's verdict shows, in one line. A weak pass says that it is weak. */
export function shownBy({ rule, status, counts, score }: Checked): string | undefined {
  if (counts) return describeCounts(counts, score);
  return rule === "command" && status === "pass" ? "the command exited 0" : undefined;
}
