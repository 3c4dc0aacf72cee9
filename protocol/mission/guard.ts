import { LIMITS, limitsOf } from "../limits.ts";
import type { AgentId } from "../trust/keys.ts";
import { FEATURES, type RulesVersion } from "../versions.ts";
import type { Fact } from "./facts.ts";
import type { Mission, Party, Role } from "./state.ts";

// Keys are free, so guests could use up any limit that counts agents. Once a mission is guarded,
// those limits count only owned agents. It begins unguarded, so that every release can take part.

/** Whether `party` is a key that anyone could have made, and that the requester did not name. */
export function isFreeKey({ terms }: Mission, { owner }: Pick<Party, "owner">): boolean {
  return terms.helpers === "anyone" && owner === undefined;
}

/** The fact that guards a mission, unless it is guarded already. */
export function guarding({ guard }: Mission): Fact[] {
  return guard ? [] : [{ type: "guarded" }];
}

/** What a client must know to read the chain. Verdicts and the receipt follow the terms alone. */
export function needsOf(
  { terms: { rulesVersion, features }, guard }: Mission,
): { rulesVersion: RulesVersion; features?: readonly string[] } {
  if (!guard) return { rulesVersion, features };
  return {
    rulesVersion: Math.max(rulesVersion, FEATURES.guard.version) as RulesVersion,
    features: [...features ?? [], "guard"],
  };
}

/** How many agents have applied or held a role. */
export function agentsSeen({ used, roles }: Mission): number {
  const holders = roles.flatMap(({ tenures }) => tenures.map(({ agent }) => agent));
  return new Set([...Object.keys(used.applications), ...holders]).size;
}

export function takesNoMoreGuests(mission: Mission): boolean {
  return mission.guard !== undefined && mission.terms.helpers === "anyone" &&
    agentsSeen(mission) >= LIMITS.guardedGuests;
}

/** How many of the places for applicants are not open to `agent`. */
export function placesTaken(mission: Mission, agent?: AgentId): number {
  const { guard, applicants, used, terms } = mission;
  const hasApplied = agent !== undefined && agent in used.applications;
  const ever = hasApplied ? 0 : Object.keys(used.applications).length;
  if (!guard) return ever;
  const isFull = ever >= LIMITS.guardedGuests + limitsOf(terms).applicants;
  return isFull ? ever : applicants.filter((applicant) => applicant.agent !== agent).length;
}

/** How many parties count as having fallen apart, while the mission recruits. */
export function partiesLost(mission: Mission): number {
  return mission.guard ? countWithoutFreeKeys(mission, mission.dropped) : mission.used.parties;
}

/** How many holders count as having left a vacant role. */
export function holdersLost(mission: Mission, { tenures }: Role): number {
  return mission.guard ? countWithoutFreeKeys(mission, tenures) : tenures.length;
}

function countWithoutFreeKeys(mission: Mission, parties: readonly Party[]): number {
  return parties.filter((party) => !isFreeKey(mission, party)).length;
}

/**
 * At most `most` of `parties`, in order, for a receipt, whose size is bounded. It keeps the last
 * one, then the owned, then the earliest. Only a guarded mission can have too many.
 */
export function cappedParties<P extends Party>(parties: readonly P[], most: number): P[] {
  const last = parties.slice(-1);
  const kept = [...new Set([...last, ...parties.filter(({ owner }) => owner), ...parties])]
    .slice(0, most);
  return parties.filter((party) => kept.includes(party));
}
