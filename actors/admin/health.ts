import type { InstanceState } from "../api/door.ts";
import { inTime } from "./in_time.ts";
import { hallMetric, MOST_OVERDUE } from "./metric_table.ts";

/** How long the store may take to answer a probe. */
const PROBE_MS = 2000;

/** How an instance is doing, for probes and for Prometheus. */
export class Health {
  readonly #startedAt = Date.now();
  #probe: Promise<boolean> | undefined;

  constructor(private readonly shared: InstanceState) {}

  async readiness(): Promise<"ready" | "draining" | "no_store" | "no_checker"> {
    if (this.shared.closing.aborted) return "draining";
    // Anyone may ask, so all who ask at once share one read.
    this.#probe ??= inTime(this.shared.actors.hallLog.size(), PROBE_MS).then((size) => {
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
      await inTime(Promise.all([hallLog.size(), timers.overdue(MOST_OVERDUE)]), PROBE_MS) ?? [];
    const { rss, heapUsed } = Deno.memoryUsage();
    return [
      metrics.metrics(),
      hallMetric("guildhall_requests_open", load.calls),
      hallMetric("guildhall_waits_open", load.waits),
      hallMetric("guildhall_commits_total", [
        [{ result: "committed" }, commits.committed],
        [{ result: "conflict" }, commits.conflicts],
        [{ result: "failed" }, commits.failed],
      ]),
      hallMetric("guildhall_commit_batch_size", commits.sizes),
      hallMetric("guildhall_actors_awake", missions.awake),
      hallMetric("guildhall_store_up", size === undefined ? 0 : 1),
      hallMetric("guildhall_store_bytes", space.bytes),
      hallMetric("guildhall_store_limit_bytes", space.mostBytes),
      hallMetric("guildhall_timers_overdue", overdue?.count),
      hallMetric("guildhall_timers_late_seconds", overdue && overdue.lateMs / 1000),
      hallMetric(
        "guildhall_checks_total",
        tally && [[{ result: "done" }, tally.done], [{ result: "broken" }, tally.broken]],
      ),
      hallMetric("guildhall_checks_waiting", tally?.waiting),
      hallMetric("guildhall_log_size", size),
      hallMetric("guildhall_heap_used_bytes", heapUsed),
      hallMetric("process_resident_memory_bytes", rss),
      hallMetric("process_start_time_seconds", this.#startedAt / 1000),
    ].join("");
  }
}
