import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { Profiles } from "../../protocol/manifest/agent.ts";
import { type BatchMission, type BatchTask, tasksOf } from "../../protocol/mission/batch.ts";
import { postIdOf } from "../../protocol/mission/batch_label.ts";
import { type MissionId, missionIdOf } from "../../protocol/mission/names.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import type { Agent } from "../agent.ts";
import type { Prepared } from "./prepare.ts";

/** Where a batch stands, by the hall's index of its missions. */
export interface BatchState {
  readonly name: string;
  readonly tasks: readonly BatchTask[];
  readonly agents: Profiles;
}

/** One of the agent's own batches. It has no tasks if nothing was posted under that name. */
export async function readBatch(agent: Agent, name: string): Promise<BatchState> {
  const missions: BatchMission[] = [];
  const agents: Profiles = {};
  for (let cursor: MissionId | undefined, more = hasBatches(agent); more; more = !!cursor) {
    const page = await agent.hall.query("batch.get", { agent: agent.id, name, cursor });
    missions.push(...page.missions);
    Object.assign(agents, page.agents);
    cursor = page.cursor;
  }
  return { name, tasks: tasksOf(missions), agents };
}

/** The same, for a batch that must exist. */
export async function expectBatch(agent: Agent, name: string): Promise<BatchState> {
  const batch = await readBatch(agent, name);
  if (batch.tasks.length > 0) return batch;
  throw noSuchBatch(name, await batchNamesOf(agent));
}

export function noSuchBatch(name: string, names: readonly string[]): GuildError {
  return new GuildError("not_found", `You have no batch named ${JSON.stringify(name)}.`, {
    next: `Name another: ${suggest(name, names)}`,
  });
}

export async function batchNamesOf(agent: Agent): Promise<string[]> {
  const names: string[] = [];
  for (let cursor: string | undefined, more = hasBatches(agent); more; more = !!cursor) {
    const page = await agent.hall.query("batch.list", { agent: agent.id, cursor });
    names.push(...page.names);
    cursor = page.cursor;
  }
  return names;
}

/** Posts a mission that has a batch's label, unless it has been posted before. */
export async function postOnce(agent: Agent, prepared: Prepared): Promise<MissionId> {
  const id = postIdOf(prepared.terms.batch!);
  const mission = missionIdOf(agent.id, id);
  try {
    await agent.post(prepared, id);
  } catch (error) {
    // These are what an upload and a post get once another process has posted the mission.
    if (!isRefusal(error, "not_role_holder", "id_reused")) throw error;
  }
  return mission;
}

function hasBatches({ info }: Agent): boolean {
  return "batches" in (info.features ?? {});
}
