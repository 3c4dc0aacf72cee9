import { formatDuration } from "../../protocol/text/duration.ts";
import type { RunResult } from "../sandbox/run.ts";

/** The most that a run of tests may print, or write as its report. */
export const TEST_OUTPUT_BYTES = 32 * 2 ** 20;

/** What keeps a runner from giving a verdict, by no fault of the helper's. It spends no attempt. */
export class Obstacle extends Error {
  /** For the runner's own eyes: it may show this machine, or hidden tests. */
  readonly details: readonly string[];

  /** `message` goes on the mission's record. */
  constructor(message: string, seen?: Pick<RunResult, "tail" | "hint"> | readonly string[]) {
    super(message);
    const lines = seen && "tail" in seen ? [seen.tail.trimEnd(), seen.hint ?? ""] : seen ?? [];
    this.details = lines.filter((line) => line !== "");
  }
}

export function howItEnded(
  { ended, code }: RunResult,
  timeoutMs: number,
  outputBytes: number = TEST_OUTPUT_BYTES,
): string {
  return {
    exit: `exited with ${code}`,
    timeout: `ran past ${formatDuration(timeoutMs)}`,
    output_limit: `wrote over ${outputBytes} bytes`,
    aborted: "was stopped",
    not_started: "could not be started",
  }[ended];
}

/** Throws an `Obstacle` for a run that the sandbox did not start, or that was stopped. */
export function expectRan(result: RunResult): void {
  if (result.ended !== "not_started" && result.ended !== "aborted") return;
  throw new Obstacle("its sandbox cannot run the command.", result);
}
