import type { InstanceState } from "../api/door.ts";
import { metric } from "../runtime/metrics.ts";

/** How long the store may take to answer a probe. */
const PROBE_MS = 2000;
const MOST_OVERDUE = 500;

/** How an instance is doing, for probes and for Prometheus. */
export class Health {
  readonly #startedAt = Date.now();
  #probe: Promise<boolean> | undefined;

  constructor(private readonly shared: InstanceState) {}

  async readiness(): Promise<"ready" | "draining" | "no_store" | "no_checker"> {
    if (this.shared.closing.aborted) return "draining";
    // Anyone may ask, so all who ask at once share one read.
    this.#probe ??= inTime(this.shared.actors.hallLog.size()).then((size) => {
      this.#probe = undefined;
      return size !== undefined;
    });
    if (!await this.#probe) return "no_store";
    return await this.shared.actors.context.checker.canRun?.() === false ? "no_checker" : "ready";
  }

  async metrics(): Promise<string> {
    const { actors: { context, hallLog, metrics, missions, space, timers }, load } = this.shared;
    const { store: { commits }, checker: { tally } } = context;
    const [size, overdue] =
      await inTime(Promise.all([hallLog.size(), timers.overdue(MOST_OVERDUE)])) ?? [];
    const { rss, heapUsed } = Deno.memoryUsage();
    const gauge = (name: string, help: string, value: number | undefined): string =>
      metric("gauge", name, help, value);
    return [
      metrics.metrics(),
      gauge("guildhall_requests_open", "Operations under way, without waits.", load.calls),
      gauge("guildhall_waits_open", "Waits and streams that are open.", load.waits),
      metric("counter", "guildhall_commits_total", "Atomic operations on the store.", [
        [{ result: "committed" }, commits.committed],
        [{ result: "conflict" }, commits.conflicts],
        [{ result: "failed" }, commits.failed],
      ]),
      metric("histogram", "guildhall_commit_batch_size", "Transactions a commit.", commits.sizes),
      gauge("guildhall_actors_awake", "Missions held in memory.", missions.awake),
      gauge("guildhall_store_up", "Whether the store answered.", size === undefined ? 0 : 1),
      gauge("guildhall_store_bytes", "What the store holds, erring high.", space.bytes),
      gauge("guildhall_store_limit_bytes", "The most that it may hold.", space.mostBytes),
      gauge("guildhall_timers_overdue", `Timers due, up to ${MOST_OVERDUE}.`, overdue?.count),
      gauge(
        "guildhall_timers_late_seconds",
        "How long the oldest timer has been due.",
        overdue && overdue.lateMs / 1000,
      ),
      metric(
        "counter",
        "guildhall_checks_total",
        "Jobs that checker processes took.",
        tally && [[{ result: "done" }, tally.done], [{ result: "broken" }, tally.broken]],
      ),
      gauge("guildhall_checks_waiting", "Jobs that wait for a checker.", tally?.waiting),
      gauge("guildhall_log_size", "Receipts in the hall's log.", size),
      gauge("guildhall_heap_used_bytes", "JavaScript heap in use.", heapUsed),
      gauge("process_resident_memory_bytes", "Resident memory, without the checkers.", rss),
      gauge("process_start_time_seconds", "When the instance started.", this.#startedAt / 1000),
    ].join("");
  }
}

/** What a read of the store gives, or `undefined` if it fails or is late. */
function inTime<T>(read: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve) => {
    const limit = setTimeout(() => resolve(undefined), PROBE_MS);
    read.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(limit));
  });
}
