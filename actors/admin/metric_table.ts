import { metric } from "../runtime/metrics.ts";

export const MOST_OVERDUE = 500;

/** The type and the help text of all that `/metrics` gives. */
export const METRICS = {
  guildhall_requests_total: [
    "counter",
    "Operations answered through any door, the reference agents' too, by operation and code.",
  ],
  guildhall_request_duration_seconds: [
    "histogram",
    "Time taken, by operation. A wait includes its waiting, and a stream only its opening.",
  ],
  guildhall_faults_total: ["counter", "Failures of the hall's own, repeats included."],
  guildhall_requests_open: ["gauge", "Operations under way, without waits."],
  guildhall_waits_open: ["gauge", "Waits and streams that are open."],
  guildhall_commits_total: ["counter", "Atomic operations on the store, by result."],
  guildhall_commit_batch_size: ["histogram", "Transactions that shared a commit."],
  guildhall_actors_awake: ["gauge", "Missions held in memory."],
  guildhall_store_up: [
    "gauge",
    "Whether the store answered. At 0, the timers and the log have no sample.",
  ],
  guildhall_store_bytes: [
    "gauge",
    "The whole store's estimated size, as of the last post, upload or message.",
  ],
  guildhall_store_limit_bytes: ["gauge", "The limit on that size."],
  guildhall_timers_overdue: [
    "gauge",
    `Timers due in the whole hall, up to ${MOST_OVERDUE}. An awaited pull request counts as one.`,
  ],
  guildhall_timers_late_seconds: ["gauge", "How long the whole hall's oldest timer has been due."],
  guildhall_checks_total: ["counter", "Jobs that checker processes took, by result."],
  guildhall_checks_waiting: ["gauge", "Jobs that wait for a checker."],
  guildhall_log_size: ["gauge", "Receipts in the whole hall's log."],
  guildhall_heap_used_bytes: ["gauge", "JavaScript heap in use."],
  process_resident_memory_bytes: ["gauge", "Resident memory, without the checkers."],
  process_start_time_seconds: ["gauge", "When the instance started."],
} as const;

/** One of the hall's metrics, in Prometheus's text format. */
export function hallMetric(
  name: keyof typeof METRICS,
  values: Parameters<typeof metric>[3],
): string {
  const [type, help] = METRICS[name];
  return metric(type, name, help, values);
}
