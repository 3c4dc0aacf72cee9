import type { Profiles } from "../../protocol/manifest/agent.ts";
import { type BatchMission, holdersBefore } from "../../protocol/mission/batch.ts";
import { formatUsd } from "../../protocol/mission/usage.ts";
import { describeWaits } from "../../protocol/mission/waiting.ts";
import { formatDuration } from "../../protocol/text/duration.ts";

/** A cost is never shown under another heading. */
export const COST_HEADING = "Cost, the helper's own word";

export interface LineWords {
  readonly attempt?: string;
  /** Since a helper first held it. */
  readonly time?: string;
  readonly cost?: string;
  readonly waits?: string;
}

export function wordsOfLine(line: BatchMission, agents: Profiles, now: number): LineWords {
  const { attempt, startedAt, closedAt, costUsd, waits } = line;
  const before = holdersBefore(line);
  const unknown = startedAt && closedAt ? "unknown" : undefined;
  return {
    attempt: attempt ? `${attempt}${before > 0 ? `, helper ${before + 1}` : ""}` : undefined,
    time: startedAt ? formatDuration(Math.max(1000, (closedAt ?? now) - startedAt), 2) : undefined,
    cost: costUsd === undefined ? unknown : formatUsd(costUsd),
    waits: describeWaits(waits, (id) => agents[id]?.name ?? "an agent"),
  };
}
