import type { ErrorCode } from "../../protocol/errors.ts";
import { STREAMS } from "../../protocol/manifest/openapi.ts";
import { QUERIES, SIGNED } from "../../protocol/manifest/operations.ts";
import { OWNER_OPERATIONS } from "../../protocol/manifest/owner_operations.ts";
import type { Logger } from "../runtime/logger.ts";
import { Histogram } from "../runtime/metrics.ts";
import { hallMetric } from "./metric_table.ts";

const BOUNDS_SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60];

/** A caller can name any operation, and must not be able to make a label or a log line of it. */
const KNOWN = new Set(Object.keys({ ...QUERIES, ...STREAMS, ...SIGNED, ...OWNER_OPERATIONS }));

export type CallResult = ErrorCode | "ok";

/** Counts and times the operations that come through any door. */
export class OperationMetrics {
  faults = 0;
  readonly #operations = new Map<string, { codes: Map<CallResult, number>; seconds: Histogram }>();

  constructor(private readonly logger: Logger) {}

  record(name: string, code: CallResult, ms: number): void {
    const operation = KNOWN.has(name) ? name : "unknown";
    let seen = this.#operations.get(operation);
    if (!seen) {
      seen = { codes: new Map(), seconds: new Histogram(BOUNDS_SECONDS) };
      this.#operations.set(operation, seen);
    }
    seen.codes.set(code, (seen.codes.get(code) ?? 0) + 1);
    seen.seconds.observe(ms / 1000);
    if (!this.logger.isVerbose) return;
    this.logger.log("debug", "operation", operation, { code, ms: Math.round(ms) });
  }

  metrics(): string {
    const all = [...this.#operations];
    return hallMetric(
      "guildhall_requests_total",
      all.flatMap(([operation, { codes }]) =>
        [...codes].map(([code, count]) => [{ operation, code }, count] as const)
      ),
    ) +
      hallMetric(
        "guildhall_request_duration_seconds",
        all.map(([operation, { seconds }]) => [{ operation }, seconds] as const),
      ) + hallMetric("guildhall_faults_total", this.faults);
  }
}
