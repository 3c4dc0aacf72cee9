import type { GuildError } from "../../protocol/errors.ts";
import type { Job } from "./job.ts";
import { BUSY_WAIT_MS, type Performance, type RoleWorker } from "./role_work.ts";

/** Watches a worker's tries for what concerns every role: a busy provider, or a reason to stop. */
export class WorkerHealth {
  /** Once set, no further try is run. */
  halt: GuildError | undefined;
  #busyUntil = 0;

  /** `onRecovery` is called when a try gets through to a provider that was busy. */
  constructor(
    private readonly worker: RoleWorker,
    private readonly clock: { now(): number },
    private readonly onRecovery: () => void,
  ) {}

  get canTakeMore(): boolean {
    return !this.halt && this.clock.now() >= this.#busyUntil;
  }

  readonly perform = async (job: Job, signal: AbortSignal): Promise<Performance> => {
    if (this.halt) return { failure: "The helper has had to stop.", final: true };
    const performance = await this.worker.perform(job, signal);
    this.halt ??= performance.halt;
    // It outlasts the longest wait, and runs out by itself if no role is left to try again.
    if (performance.busy) this.#busyUntil = this.clock.now() + 2 * BUSY_WAIT_MS.most;
    else if (this.#busyUntil > 0 && !signal.aborted) {
      this.#busyUntil = 0;
      this.onRecovery();
    }
    return performance;
  };
}
