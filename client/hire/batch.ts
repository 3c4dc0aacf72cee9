import { GuildError, isRefusal } from "../../protocol/errors.ts";
import type { Profiles } from "../../protocol/manifest/agent.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import { type BatchMission, type BatchTask, tasksOf } from "../../protocol/mission/batch.ts";
import { postIdOf } from "../../protocol/mission/batch_label.ts";
import { type MissionId, missionIdOf } from "../../protocol/mission/names.ts";
import { suggest } from "../../protocol/text/suggest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Agent, Sent } from "../agent.ts";
import { pause } from "../transport/pause.ts";
import type { Retry, UploadProgress } from "../transport/uploads.ts";
import type { Prepared } from "./prepare.ts";
import { withoutStoredInputs } from "./stored_inputs.ts";

/** Where a batch stands, by the hall's index of its missions. */
export interface BatchState {
  readonly name: string;
  readonly tasks: readonly BatchTask[];
  readonly agents: Profiles;
}

/** One of the agent's own batches. It has no tasks if nothing was posted under that name. */
export async function readBatch(agent: Agent, name: string): Promise<BatchState> {
  if (!hasBatches(agent)) return { name, tasks: [], agents: {} };
  return await batchAt(agent.hall, agent.id, name);
}

/** Any requester's batch, at a hall that knows batches. */
export async function batchAt(hall: Hall, agent: AgentId, name: string): Promise<BatchState> {
  const missions: BatchMission[] = [];
  const agents: Profiles = {};
  for (let cursor: MissionId | undefined, more = true; more; more = !!cursor) {
    const page = await hall.query("batch.get", { agent, name, cursor });
    missions.push(...page.missions);
    Object.assign(agents, page.agents);
    cursor = page.cursor;
  }
  return { name, tasks: tasksOf(missions), agents };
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

export interface PostOptions {
  /** Called before each wait for one of the hall's quotas. `retryAfterMs` says how long it is. */
  onWait?(error: GuildError): void;
  /** Ends a wait, and the post with it, which then throws the signal's reason. */
  readonly signal?: AbortSignal;
  readonly onProgress?: UploadProgress;
}

/**
 * Posts a mission that has a batch's label, unless it has been posted before. It waits for as long
 * as the hall's quotas ask, and uploads no input that an earlier mission of the batch has.
 */
export async function postOnce(
  agent: Agent,
  prepared: Prepared,
  { onWait, signal, onProgress }: PostOptions = {},
): Promise<MissionId> {
  const id = postIdOf(prepared.terms.batch!);
  // Each request waits by itself. To start over would spend the quota on the same files for ever.
  const paced: Retry = async (request) => {
    for (;;) {
      signal?.throwIfAborted();
      try {
        return await request();
      } catch (error) {
        if (!isRefusal(error, "rate_limited")) throw error;
        onWait?.(error);
        await pause(error.retryAfterMs ?? 1000, signal);
      }
    }
  };
  const post = (what: Prepared): Promise<Sent> => agent.post(what, id, onProgress, paced);
  try {
    // What the hall had, or was sent before a long wait, may be gone by the time of the post.
    await post(hasBatches(agent) ? await withoutStoredInputs(agent, prepared) : prepared)
      .catch((error) => isRefusal(error, "missing_file") ? post(prepared) : Promise.reject(error));
  } catch (error) {
    // These are what an upload and a post get once another process has posted the mission.
    if (!isRefusal(error, "not_role_holder", "id_reused")) throw error;
  }
  return missionIdOf(agent.id, id);
}

function hasBatches({ info }: Agent): boolean {
  return "batches" in (info.features ?? {});
}
