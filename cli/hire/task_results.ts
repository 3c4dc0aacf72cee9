import type { Agent } from "../../client/agent.ts";
import { whatWentWrong } from "../../client/hire/what_went_wrong.ts";
import type { Mirror } from "../../client/mirror.ts";
import {
  type BatchMission,
  type BatchTask,
  resultingOutcome,
} from "../../protocol/mission/batch.ts";
import type { Outcome } from "../../protocol/mission/facts.ts";
import { mustRead } from "../../protocol/mission/files.ts";
import { deliveredOf } from "../../protocol/mission/judge.ts";
import { patchSizeOf, winnerOf } from "../../protocol/rules/tests/contest.ts";
import { describeScore } from "../../protocol/rules/tests/score.ts";
import type { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { PATCH } from "./task_mission.ts";

/** Where a task stands, once its contest is decided. */
export interface TaskResult {
  readonly task: BatchTask;
  /** The one that won, or else the first. */
  readonly mission: BatchMission;
  readonly outcome?: Outcome;
  /** Why it did not complete. */
  readonly why: readonly string[];
}

export async function resultOf(agent: Agent, task: BatchTask): Promise<TaskResult> {
  const { missions } = task;
  const outcome = resultingOutcome(task);
  const first = { task, mission: missions[0]!, outcome };
  if (outcome !== "completed") {
    return { ...first, why: outcome ? await whyNot(agent, missions) : [] };
  }
  const { label, score } = first.mission;
  if (label.base === undefined || (missions.length === 1 && !score)) return { ...first, why: [] };
  const entries = [];
  for (const mission of missions.filter(({ status }) => status === "completed")) {
    const patch = await patchOf(await agent.mirror(mission.mission));
    entries.push({ mission, score: mission.score, ...patchSizeOf(patch) });
  }
  return { ...first, mission: winnerOf(entries)!.mission, why: [] };
}

/** The same, but a task whose chains cannot be read for a rollback has only the hall's word. */
export async function resultUnlessAside(
  agent: Agent,
  task: BatchTask,
  aside: RolledBackMissions,
): Promise<TaskResult> {
  return await resultOf(agent, task).catch(aside.note) ??
    { task, mission: task.missions[0]!, outcome: resultingOutcome(task), why: [] };
}

/** What went wrong in the missions of one round of a task that has no winner. */
export async function whyNot(agent: Agent, missions: readonly BatchMission[]): Promise<string[]> {
  const lines: string[] = [];
  for (const { mission, label: { entry }, status, score } of missions) {
    const own = status === "completed" && score
      ? [`Its tests pass, but it does not beat the unpatched tree: ${describeScore(score)}.`]
      : await whatWentWrong(await agent.mirror(mission));
    lines.push(...own.map((line) => entry ? `Entry ${entry}: ${line}` : line));
  }
  return lines;
}

export function patchOf({ mission, read }: Mirror): Promise<Uint8Array> {
  return mustRead(read, deliveredOf(mission).get(PATCH)!, PATCH);
}
