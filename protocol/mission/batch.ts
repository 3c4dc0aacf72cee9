import * as z from "zod";
import { groupBy } from "../group_by.ts";
import { beatsUnpatched, Score } from "../rules/tests/score.ts";
import { AgentId } from "../trust/keys.ts";
import { BatchLabel } from "./batch_label.ts";
import { Status, statusOf } from "./card.ts";
import { about, checksOf } from "./checks.ts";
import { Outcome } from "./facts.ts";
import { MissionId, Time } from "./names.ts";
import { shownBy } from "./shown.ts";
import { lastTenure, type Mission } from "./state.ts";
import { Wait, waitsOf } from "./waiting.ts";
import { roundUsd } from "./usage.ts";

/** A mission's line in its batch. It holds no prose. */
export const BatchMission = z.object({
  mission: MissionId,
  label: BatchLabel,
  status: Status,
  holder: AgentId.optional().describe("Who has, or last had, the first role that is not accepted."),
  attempt: z.int().optional().describe("The holder's attempt that is under way, or was its last."),
  left: z.int().describe("How many holders have lost a role, or given it back."),
  postedAt: Time,
  startedAt: Time.optional(),
  closedAt: Time.optional(),
  costUsd: z.number().optional().describe("By the helpers' own word."),
  shown: z.string().optional().describe("What a runner's newest verdict shows."),
  score: Score.optional().describe("What its runner measured, if its rule has a score."),
  waits: z.array(Wait),
});
export type BatchMission = z.infer<typeof BatchMission>;

export function batchMissionOf(mission: Mission, label: BatchLabel): BatchMission {
  const { id, roles, stage, postedAt } = mission;
  const role = roles.find(({ state }) => state.status !== "accepted") ?? roles.at(-1);
  const tenure = role && lastTenure(role);
  const tenures = roles.flatMap(({ tenures }) => tenures);
  const shown = role?.submission && checksOf(mission, role.terms).flatMap((check) => {
    const result = about(role.submission!.results, check);
    return (result && shownBy({ ...check, ...result })) ?? [];
  });
  return {
    mission: id,
    label,
    status: statusOf(mission),
    holder: tenure?.agent,
    attempt: tenure && Math.max(1, tenure.attempts + Number(role.state.status === "working")),
    left: tenures.filter(({ left }) => left).length,
    postedAt,
    startedAt: tenures[0]?.since,
    closedAt: stage.phase === "closed" ? stage.at : undefined,
    costUsd: totalCost(tenures.map(({ usage }) => usage?.costUsd)),
    shown: shown?.at(-1),
    score: role?.submission?.results.findLast(({ score }) => score)?.score,
    waits: waitsOf(mission),
  };
}

/** `undefined` if none is known, so that an unknown cost never reads as none. */
export function totalCost(costs: readonly (number | undefined)[]): number | undefined {
  const known = costs.filter((cost) => cost !== undefined);
  return known.length > 0 ? roundUsd(known.reduce((a, b) => a + b)) : undefined;
}

export function outcomeOf({ status }: BatchMission): Outcome | undefined {
  return Outcome.safeParse(status).data;
}

/** A mission's status, where "working" also says whether the work waits for a check or a holder. */
export const LineState = z.enum([
  "recruiting",
  "signing",
  "working",
  "checking",
  "vacant",
  "settling",
  ...Outcome.options,
]);
export type LineState = z.infer<typeof LineState>;

export function stateOf({ status, waits }: BatchMission): LineState {
  if (waits.some(({ what }) => what === "replacement")) return "vacant";
  return waits.some(({ what }) => ["check", "run", "review"].includes(what)) ? "checking" : status;
}

/** How many helpers had the mission before its `holder`, who may have lost it too. */
export function holdersBefore(line: BatchMission): number {
  const isLost = line.closedAt !== undefined && line.status !== "completed" && line.left > 0;
  return line.left - Number(isLost || stateOf(line) === "vacant");
}

/** One task, as its missions leave it. */
export interface BatchTask {
  readonly id: string;
  readonly round: number;
  /** Those of its newest round: one, or a contest's entries in order. */
  readonly missions: readonly BatchMission[];
  readonly earlier: readonly BatchMission[];
  /** Absent while any of `missions` is open. One completed entry completes a contest. */
  readonly outcome?: Outcome;
}

/** A batch's tasks, in their order. */
export function tasksOf(missions: readonly BatchMission[]): BatchTask[] {
  const ordered = missions.toSorted(({ label: a }, { label: b }) =>
    a.index - b.index || (a.entry ?? 0) - (b.entry ?? 0)
  );
  return [...groupBy(ordered, ({ label }) => label.task)].map(([id, all]) => {
    const round = Math.max(...all.map(({ label }) => label.round));
    const missions = all.filter(({ label }) => label.round === round);
    const outcomes = missions.map(outcomeOf);
    const outcome = outcomes.includes(undefined)
      ? undefined
      : Outcome.options.find((each) => outcomes.includes(each));
    return {
      id,
      round,
      missions,
      earlier: all.filter((each) => !missions.includes(each)),
      outcome,
    };
  });
}

/**
 * What a task comes to for its requester. `hire`, whose tasks name a commit, takes no patch that
 * does not beat the unpatched tree, so a task with only such patches fails though they were accepted.
 */
export function resultingOutcome({ outcome, missions }: BatchTask): Outcome | undefined {
  if (outcome !== "completed" || missions[0]!.label.base === undefined) return outcome;
  const scores = missions.flatMap(({ status, score }) => status === "completed" && score || []);
  return scores.length > 0 && !scores.some(beatsUnpatched) ? "failed" : outcome;
}

/** Of every round. */
export function costOf(tasks: readonly BatchTask[]): number | undefined {
  const missions = tasks.flatMap(({ missions, earlier }) => [...missions, ...earlier]);
  return totalCost(missions.map(({ costUsd }) => costUsd));
}
