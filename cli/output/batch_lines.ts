import type { BatchState } from "../../client/hire/batch.ts";
import {
  type BatchMission,
  type BatchTask,
  costOf,
  holdersBefore,
  outcomeOf,
  resultingOutcome,
  stateOf,
} from "../../protocol/mission/batch.ts";
import { formatUsd } from "../../protocol/mission/usage.ts";
import { describeWait } from "../../protocol/mission/waiting.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { Names } from "./names.ts";

const ID_CHARS = 32;

/** One mission of a batch, in words. */
export interface BatchLine {
  readonly mission: BatchMission;
  readonly task: string;
  readonly state: string;
  readonly holder: string;
  readonly attempt: string;
  readonly time: string;
  readonly cost: string;
  /** Whom it waits for, unless that is just its holder. */
  readonly waits: string;
}

/**
 * A line for each task, or for each entry of a contest. Where the helpers are the user's `own`,
 * their names can be believed, and need no id.
 */
export function batchLines(batch: BatchState, now: number, own = false): BatchLine[] {
  const names = new Names(batch.agents);
  const nameOf = (agent: AgentId): string => (own && batch.agents[agent]?.name) || names.of(agent);
  return batch.tasks.flatMap(({ missions }) => missions).map((mission) => {
    const { label, holder, attempt, postedAt, startedAt, closedAt, costUsd } = mission;
    const waits = mission.waits.filter(({ what }) => what !== "work");
    const state = stateOf(mission);
    const before = holdersBefore(mission);
    return {
      mission,
      task: clip(label.task, ID_CHARS) + (label.entry ? ` #${label.entry}` : ""),
      state: outcomeOf(mission) ??
        (state === "vacant" || state === "checking" ? state : startedAt ? "working" : "waiting"),
      holder: holder ? nameOf(holder) : "",
      attempt: attempt ? `attempt ${attempt}${before > 0 ? `, helper ${before + 1}` : ""}` : "",
      time: formatDuration((closedAt ?? now) - (startedAt ?? postedAt), 2),
      cost: costUsd === undefined ? "" : formatUsd(costUsd),
      waits: waits.length === 0
        ? ""
        : `waits for ${waits.map((wait) => describeWait(wait, nameOf)).join(" and ")}`,
    };
  });
}

/** Rows of cells, in columns. One that is empty in every row takes no room. */
export function inColumns(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => row[at]!.length)));
  return rows.map((row) =>
    row.flatMap((cell, at) => widths[at] ? cell.padEnd(widths[at]) : []).join("  ").trimEnd()
  );
}

/** `28 completed, 2 failed, $1.20 reported`. */
export function tallyOf(tasks: readonly BatchTask[]): string {
  const states = Map.groupBy(
    tasks,
    (task) =>
      resultingOutcome(task) ??
        (task.missions.some(({ startedAt }) => startedAt) ? "under way" : "waiting"),
  );
  const cost = costOf(tasks);
  return [
    ...[...states].map(([state, { length }]) => `${length} ${state}`),
    ...cost === undefined ? [] : [`${formatUsd(cost)} by the helpers' own word`],
  ].join(", ");
}
