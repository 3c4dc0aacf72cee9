import { GuildError } from "../../protocol/errors.ts";
import type { Mission } from "../../protocol/mission/state.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { KvCheck } from "../runtime/commits.ts";
import type { Projection } from "../runtime/projection.ts";
import { type Store, unchanged } from "../runtime/store.ts";

// One helper takes one entry of a contest. A draft follows from an application with no further
// command, so it is the application that takes the helper's one place.

/** What a mission has in common with the other entries of its contest, if it is in one. */
export function contestOf({ requester: { agent }, terms: { batch } }: Mission): string | undefined {
  if (batch?.entry === undefined) return undefined;
  return hexOf(digestOfJson([agent, batch.name, batch.task, batch.round]));
}

/** Holds the id of the entry that is the agent's. */
export function entrantKey(agent: AgentId, contest: string): Deno.KvKey {
  return ["entrant", agent, contest];
}

/** The index of those who could still be drafted, and of those who hold or held a role. */
export function entrants(mission: Mission): Projection {
  const contest = contestOf(mission);
  if (!contest) return [];
  const { id, stage, applicants, roles } = mission;
  const parties = "clock" in stage ? applicants : roles.flatMap(({ tenures }) => tenures);
  return [...new Set(parties.map(({ agent }) => agent))]
    .map((agent) => ({ key: entrantKey(agent, contest), value: id }));
}

/** Throws unless `agent` may apply or claim here. Gives the checks that this still holds. */
export async function expectOneEntry(
  store: Store,
  mission: Mission,
  agent: AgentId,
): Promise<KvCheck[]> {
  const contest = contestOf(mission);
  if (!contest) return [];
  const where = `mission ${mission.id}`;
  const taken = await store.get<string>(entrantKey(agent, contest));
  if (taken.value && taken.value !== mission.id) {
    const message = `A helper takes one entry of a contest, and yours is ${taken.value}.`;
    throw new GuildError("not_eligible", message, { where, next: "Look for another mission." });
  }
  // To stand by here would keep the helper from an entry that has nobody.
  if (mission.stage.phase === "signing") {
    throw new GuildError("wrong_state", "Cannot apply: this entry of the contest is taken.", {
      where,
      next: "Apply to another entry.",
    });
  }
  return [unchanged(taken)];
}
