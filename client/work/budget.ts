import { addUsage, formatUsd, type Usage } from "../../protocol/mission/usage.ts";

/**
 * A limit on what workers report as spent. Several `WorkLoop`s can share one. A try that is under
 * way runs to its end, so the sum can pass the limit by one try for each role that is held.
 */
export class Budget {
  readonly #reached = new AbortController();
  #used: Usage = {};
  #hasWarned = false;

  constructor(readonly limitUsd: number, private readonly report?: (line: string) => void) {
    if (!(limitUsd > 0)) throw new RangeError(`Cannot budget ${limitUsd} USD: it must be above 0`);
  }

  get spentUsd(): number {
    return this.#used.costUsd ?? 0;
  }

  get isSpent(): boolean {
    return this.#reached.signal.aborted;
  }

  /** Aborts once it is spent. */
  get reached(): AbortSignal {
    return this.#reached.signal;
  }

  /** Counts one try. One that was `cutShort` may have had no chance to tell its cost. */
  count({ costUsd, harness = "The command" }: Usage = {}, cutShort = false): void {
    if (costUsd === undefined || !(costUsd >= 0)) {
      if (cutShort || this.#hasWarned) return;
      this.#hasWarned = true;
      return this.report?.(
        `Warning: ${harness} reported no cost, so the budget cannot count such a try.`,
      );
    }
    this.#used = addUsage(this.#used, { costUsd });
    if (this.isSpent || this.spentUsd < this.limitUsd) return;
    this.report?.(
      `The budget of ${formatUsd(this.limitUsd)} is spent: ${formatUsd(this.spentUsd)} is ` +
        "reported. No new role is taken, and no further try is started.",
    );
    this.#reached.abort();
  }
}
