import { LIMITS } from "../../protocol/limits.ts";
import type { OutputOf, ParsedOf } from "../../protocol/manifest/operations.ts";
import type { BatchMission } from "../../protocol/mission/batch.ts";
import type { MissionId } from "../../protocol/mission/names.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Store } from "../runtime/store.ts";

// Where a batch stands is in the index that its missions keep.

export async function batchNames(
  store: Store,
  { agent, limit, cursor }: ParsedOf<"batch.list">,
): Promise<OutputOf<"batch.list">> {
  const entries = await store.page(rangeFrom(["batches", agent], cursor), { limit: limit + 1 });
  const names = entries.map(({ key }) => key[2] as string);
  return { names: names.slice(0, limit), cursor: names[limit] };
}

export async function batchMissions(
  store: Store,
  { agent, name, cursor }: ParsedOf<"batch.get">,
): Promise<{ missions: BatchMission[]; cursor?: MissionId }> {
  const limit = LIMITS.pageBatchMissions;
  const missions: BatchMission[] = [];
  for await (
    const { value } of store.list<BatchMission>(rangeFrom(["batch", agent, name], cursor), limit)
  ) {
    if (missions.length === limit) return { missions, cursor: value.mission };
    missions.push(value);
  }
  return { missions };
}

/** The id of every mission of a batch. */
export async function* batchMissionIds(
  store: Store,
  agent: AgentId,
  name: string,
): AsyncIterable<MissionId> {
  for await (const { key } of store.list({ prefix: ["batch", agent, name] })) {
    yield key[3] as MissionId;
  }
}

function rangeFrom(prefix: Deno.KvKey, cursor: string | undefined): Deno.KvListSelector {
  return cursor === undefined ? { prefix } : { prefix, start: [...prefix, cursor] };
}
