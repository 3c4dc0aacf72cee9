import type { Split } from "../../protocol/mission/pact.ts";
import { assignRoles } from "../../protocol/mission/selection.ts";
import type { Draft, Mission } from "../../protocol/mission/state.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Moves } from "../moves.ts";
import type { Alarm } from "./alarm.ts";

// On which terms a helper that runs unattended signs.

export interface Negotiator {
  /** Changes to ask for before signing a draft that the hall made. */
  counter?(mission: Mission, draft: Draft): Split | undefined;
  report?(line: string): void;
}

/** Signs, counters or withdraws, by when there is room for the roles. False if it waits. */
export async function answerDraft(
  moves: Moves,
  fit: "now" | "later" | "never",
  negotiator: Negotiator,
  alarm: Alarm,
): Promise<boolean> {
  const { agent, mirror: { mission } } = moves;
  if (mission.stage.phase !== "signing") return true;
  const { draft, clock } = mission.stage;
  const withdraw = async (why: string): Promise<true> => {
    await moves.withdraw();
    negotiator.report?.(`${mission.id}: withdrew, as ${why}.`);
    return true;
  };
  if (!isFair(agent.id, mission, draft)) return await withdraw("the draft is worse than the offer");
  if (fit === "never") return await withdraw("its limits allow no more roles");
  if (fit === "later") {
    const { terms, applicants } = mission;
    const others = applicants.filter((applicant) => applicant.agent !== agent.id);
    if (terms.select === "first" && assignRoles(terms, others)) {
      return await withdraw("it has no room, and others have applied");
    }
    // A drafted helper that withdraws is barred from the mission, so it first waits for room.
    if (alarm.isAhead(clock.until - terms.time.signMs / 2)) return false;
    return await withdraw("no room came free in half of the time to sign");
  }
  const split = draft.proposer ? undefined : negotiator.counter?.(mission, draft);
  if (split) await moves.propose(split);
  else {
    await moves.accept(draft.digest);
    negotiator.report?.(`${mission.id}: signed the pact ${draft.digest.slice(0, 19)}.`);
  }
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
