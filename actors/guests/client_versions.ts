import { checksOf } from "../../protocol/mission/checks.ts";
import { hasSigned } from "../../protocol/mission/consequence.ts";
import { needsOf } from "../../protocol/mission/guard.ts";
import { helpersOf } from "../../protocol/mission/pact.ts";
import { hasEnded, holderOf, type Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { FEATURES } from "../../protocol/versions.ts";
import type { Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";

// A client of rules version 1 loses sight of a mission once it is guarded. So the hall keeps the
// version that each agent last entered or joined a mission with, and guards none that needs such an agent.

function clientKey(agent: AgentId): Deno.KvKey {
  return ["client", agent];
}

export function clientWrite(agent: AgentId, version: number): Write {
  return { key: clientKey(agent), value: version };
}

export function readsGuarded(version: number | null | undefined): boolean {
  return (version ?? 1) >= FEATURES.guard.version;
}

/** Those of `agents` whose client can read a guarded mission. */
export async function readersAmong(store: Store, agents: readonly AgentId[]): Promise<AgentId[]> {
  const entries = await store.getMany<number>(agents.map(clientKey));
  return agents.filter((_, index) => readsGuarded(entries[index]!.value));
}

/** Whether the requester, the checkers, the holders and `others` could go on if it were guarded. */
export async function mayGuard(
  store: Store,
  mission: Mission,
  others: readonly AgentId[] = [],
): Promise<boolean> {
  return (await shutOutByGuard(store, mission, others)).length === 0;
}

/** Those of the requester, the checkers, the holders and `others` that a guard would shut out. */
export async function shutOutByGuard(
  store: Store,
  mission: Mission,
  others: readonly AgentId[],
): Promise<AgentId[]> {
  if (readsGuarded(needsOf(mission).rulesVersion)) return [];
  const needed = new Set([
    mission.requester.agent,
    ...mission.terms.roles.flatMap((role) => checksOf(mission, role).map(({ by }) => by)),
    ...mission.roles.flatMap((role) => hasEnded(role) ? [] : holderOf(role) ?? []),
    ...others,
  ]);
  needed.delete(mission.hall);
  const readers = await readersAmong(store, [...needed]);
  return [...needed].filter((agent) => !readers.includes(agent));
}

/** The helpers that have signed the draft, and so can become holders with no further move. */
export function signersOf({ stage }: Mission): AgentId[] {
  if (stage.phase !== "signing") return [];
  return helpersOf(stage.draft.pact.split).filter((agent) => hasSigned(stage.draft, agent));
}
