import { limitsOf } from "../limits.ts";
import { settlingConsequence } from "../settlement/settling.ts";
import { digestOfJson } from "../trust/digest.ts";
import type { AgentId } from "../trust/keys.ts";
import { dueChecks } from "./checks.ts";
import { nextPact } from "./evolve.ts";
import { closed, ended, type Fact } from "./facts.ts";
import { holdersLost, partiesLost } from "./guard.ts";
import { helpersOf, keepsTerms, postedSplit, type Split } from "./pact.ts";
import { assignRoles } from "./selection.ts";
import { type Draft, hasEnded, lastTenure, type Mission, type Role } from "./state.ts";

/** The next thing that follows from a mission's state with nobody asking, if anything does. */
export function consequence(mission: Mission): Fact | undefined {
  const { stage, terms, roles } = mission;
  switch (stage.phase) {
    case "recruiting": {
      if (partiesLost(mission) >= limitsOf(mission.terms).parties) return closed("no_party");
      const helpers = partyAtOnce(mission);
      return helpers ? drafted(mission, postedSplit(terms, helpers)) : undefined;
    }
    case "signing": {
      const { draft } = stage;
      if (unsigned(draft).length > 0) return undefined;
      return { type: "bound", digest: draft.digest, presigned: isPresigned(draft) };
    }
    case "working": {
      for (const role of roles.filter((role) => !hasEnded(role))) {
        const fact = roleConsequence(mission, role, stage.cancelled);
        if (fact) return fact;
      }
      if (!roles.every(hasEnded)) return undefined;
      if (stage.cancelled) return closed("requester_cancelled");
      const done = roles.every(({ state }) => state.status === "accepted");
      if (done && terms.settlement) return settlingConsequence(mission);
      return closed(done ? "all_accepted" : "role_not_accepted");
    }
    case "closed":
      return undefined;
  }
}

/** The helpers to draft without waiting for recruiting to end, if there are any. */
function partyAtOnce({ terms, applicants, guard, used }: Mission): AgentId[] | undefined {
  if (terms.select === "first" || terms.roles.length === 0) return assignRoles(terms, applicants);
  if (terms.select === "pick" || !guard || used.parties === 0) return undefined;
  // Otherwise each guest that fails to sign would cost the mission its whole time to recruit.
  return assignRoles(terms, applicants.toSorted((a, b) => Number(!a.owner) - Number(!b.owner)));
}

function roleConsequence(mission: Mission, role: Role, cancelled: boolean): Fact | undefined {
  const { name, after } = role.terms;
  const { status } = role.state;
  // Delivered work is checked to the end even after a cancel, so that it keeps its credit.
  if (status === "checking") {
    return dueChecks(mission, role).length === 0 ? ended(name, "accepted") : undefined;
  }
  if (cancelled) return ended(name, "cancelled");
  const before = mission.roles.filter(({ terms }) => after.includes(terms.name));
  if (before.some((other) => hasEnded(other) && other.state.status !== "accepted")) {
    return ended(name, "blocked");
  }
  if (status === "waiting" && before.every(hasEnded)) return { type: "started", role: name };
  if (status === "vacant" && holdersLost(mission, role) > mission.terms.replacements) {
    return ended(name, "unfilled");
  }
  const { agent, attempts, rejected } = lastTenure(role);
  if (status === "working" && attempts >= mission.terms.attempts) {
    return { type: "vacated", role: name, agent, cause: rejected ? "rejected" : "attempts" };
  }
  return undefined;
}

export function drafted(mission: Mission, split: Split, proposer?: AgentId): Fact {
  return { type: "drafted", split, digest: digestOfJson(nextPact(mission, split)), proposer };
}

/** Whose signature a draft still lacks. */
export function unsigned(draft: Draft): AgentId[] {
  const { pact } = draft;
  const needed = [...(isPresigned(draft) ? [] : [pact.requester]), ...helpersOf(pact.split)];
  return needed.filter((agent) => !hasSigned(draft, agent));
}

/** Whether the requester's signed post stands in for its signature on this draft. */
export function isPresigned(draft: Draft): boolean {
  const { pact } = draft;
  // An errand has nobody to agree with.
  const presigns = pact.terms.presign || pact.split.length === 0;
  return presigns && keepsTerms(pact) && !hasSigned(draft, pact.requester);
}

export function hasSigned({ signatures }: Draft, agent: AgentId): boolean {
  return signatures.some(({ keyid }) => keyid === agent);
}
