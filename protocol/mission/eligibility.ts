import type { AgentId } from "../trust/keys.ts";
import { checksOf } from "./checks.ts";
import { takesNoMoreGuests } from "./guard.ts";
import { helpersOf } from "./pact.ts";
import { holderOf, type Mission, type Party } from "./state.ts";
import type { RoleTerms, Terms } from "./terms.ts";

export interface Candidate extends Party {
  readonly skills: readonly string[];
}

/** Who may take a role. It stands apart from the mission, so that a hall can index open roles. */
export interface Eligibility {
  readonly helpers: Terms["helpers"];
  readonly skills: readonly string[];
  /** The requester, and whoever checks the role's work. */
  readonly judges: readonly AgentId[];
  /** Agents, and owners, that have let this role or this mission down, or were turned down. */
  readonly barred: readonly string[];
}

export function eligibilityOf(mission: Mission, role: RoleTerms): Eligibility {
  const tenures = mission.roles.find(({ terms }) => terms.name === role.name)?.tenures ?? [];
  const checkers = checksOf(mission, role).map((check) => check.by);
  return {
    helpers: takesNoMoreGuests(mission) ? "owned" : mission.terms.helpers,
    skills: role.skills,
    judges: [...new Set([mission.requester.agent, ...checkers])],
    barred: [
      ...mission.dropped.map(({ agent }) => agent),
      ...mission.guard?.declined ?? [],
      ...tenures.flatMap(({ agent, owner }) => owner ? [agent, owner] : [agent]),
    ],
  };
}

/** Whether `party` is among `names`, which are agent ids and owners' names. */
export function isNamed(names: readonly string[], { agent, owner }: Party): boolean {
  return names.includes(agent) || (owner !== undefined && names.includes(owner));
}

/** Why `candidate` does not meet `eligibility`, or `undefined` if it can. */
export function objection(eligibility: Eligibility, candidate: Candidate): string | undefined {
  if (eligibility.judges.includes(candidate.agent)) {
    return "it posted the mission or checks this work";
  }
  if (eligibility.helpers === "owned" && !candidate.owner) return "the mission takes no guests";
  if (Array.isArray(eligibility.helpers) && !isNamed(eligibility.helpers, candidate)) {
    return "the mission names other helpers";
  }
  if (isNamed(eligibility.barred, candidate)) {
    return "it, or another agent of its owner, has already dropped out or been turned down";
  }
  const lacking = eligibility.skills.filter((skill) => !candidate.skills.includes(skill));
  return lacking.length > 0 ? `it does not declare ${lacking.join(", ")}` : undefined;
}

/** Whether `agent` is the requester, a drafted helper, a holder or a checker. */
export function isParty(mission: Mission, agent: AgentId): boolean {
  const { stage, requester, roles, terms } = mission;
  return agent === requester.agent ||
    roles.some((role) => holderOf(role) === agent) ||
    (stage.phase === "signing" && helpersOf(stage.draft.pact.split).includes(agent)) ||
    terms.roles.some((role) =>
      role.outputs.some(({ rules }) => rules.some(({ by }) => by === agent))
    );
}

/** Whether `agent` has an application that could still be taken up. */
export function isApplicant({ stage, applicants }: Mission, agent: AgentId): boolean {
  return "clock" in stage && applicants.some((applicant) => applicant.agent === agent);
}
