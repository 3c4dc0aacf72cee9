import type { Offer } from "../../protocol/manifest/operations.ts";
import type { Split } from "../../protocol/mission/pact.ts";
import { type Draft, draftOf, type Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Moves } from "../moves.ts";

// How a helper that runs unattended gets its roles, and on which terms it signs.

export interface Negotiator {
  /** Changes to ask for before signing a draft that the hall made. */
  counter?(mission: Mission, draft: Draft): Split | undefined;
  report?(line: string): void;
}

/** Claims the first of one mission's offers if it is a vacancy, or applies for as many as fit. */
export async function applyOrClaim(
  moves: Moves,
  offers: readonly Offer[],
  { applied, room }: { applied: readonly string[]; room: number },
  { report }: Negotiator,
): Promise<void> {
  const { mission } = moves.mirror;
  const { title } = await moves.mirror.posting();
  if (offers[0]?.action === "claim") {
    await moves.claim(offers[0].role, draftOf(mission)!.digest);
    report?.(`${mission.id}: took over ${offers[0].role} in "${title}".`);
    return;
  }
  // Where there is not room for all, the roles that nobody has asked for come first.
  const rivals = (role: string): number =>
    mission.applicants.filter(({ roles }) => roles.includes(role)).length;
  const wanted = offers.map(({ role }) => role).sort((a, b) => rivals(a) - rivals(b));
  const roles = [...applied, ...wanted].slice(0, room);
  await moves.apply(roles);
  report?.(`${mission.id}: applied for ${roles.join(", ")} in "${title}".`);
}

/** Signs, counters or withdraws, by when there is room for the roles. False if it waits. */
export async function answerDraft(
  moves: Moves,
  fit: "now" | "later" | "never",
  negotiator: Negotiator,
): Promise<boolean> {
  const { agent, mirror: { mission } } = moves;
  if (mission.stage.phase !== "signing") return true;
  const { draft, clock } = mission.stage;
  if (!isFair(agent.id, mission, draft)) return await withdraw(moves, negotiator);
  // A drafted helper that withdraws is barred from the mission, so it first waits for a role to end.
  if (fit === "later" && clock.until - agent.now() > mission.terms.time.signMs / 2) return false;
  if (fit !== "now") return await withdraw(moves, negotiator);
  const split = draft.proposer ? undefined : negotiator.counter?.(mission, draft);
  if (split) await moves.propose(split);
  else {
    await moves.accept(draft.digest);
    negotiator.report?.(`${mission.id}: signed the pact ${draft.digest.slice(0, 19)}.`);
  }
  return true;
}

export async function withdraw(moves: Moves, { report }: Negotiator): Promise<true> {
  await moves.withdraw();
  report?.(`${moves.mirror.id}: withdrew, having no room for it or a worse offer.`);
  return true;
}

/** Whether `self` gets only roles that it asked for, each on the posted terms or better. */
function isFair(self: AgentId, { terms, applicants }: Mission, { pact }: Draft): boolean {
  const asked = applicants.find(({ agent }) => agent === self)?.roles ?? [];
  return pact.split.every(({ role, helper, points, workMs }, index) =>
    helper !== self ||
    (asked.includes(role) && points >= terms.roles[index]!.points && workMs >= terms.time.workMs)
  );
}
