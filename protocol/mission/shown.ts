import { describeCounts, type TestCounts } from "../rules/tests/counts.ts";

interface Checked {
  readonly rule: string;
  readonly status: string;
  readonly counts?: TestCounts;
}

/** What a runner's verdict shows, in one line. A weak pass says that it is weak. */
export function shownBy({ rule, status, counts }: Checked): string | undefined {
  if (counts) return describeCounts(counts);
  return rule === "command" && status === "pass" ? "the command exited 0" : undefined;
}
