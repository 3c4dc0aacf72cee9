import * as z from "zod";
import { limitsOf } from "../limits.ts";
import { FEATURES } from "../versions.ts";
import { dueChecks } from "./checks.ts";
import { hasSigned, unsigned } from "./consequence.ts";
import { type Candidate, eligibilityOf, isApplicant, isParty, objection } from "./eligibility.ts";
import { placesTaken } from "./guard.ts";
import { RoleName, Time } from "./names.ts";
import { helpersOf } from "./pact.ts";
import { assignRoles } from "./selection.ts";
import { holderOf, type Mission, type Role } from "./state.ts";
import type { RoleTerms } from "./terms.ts";

export const Step = z.object({
  action: z.enum([
    "apply",
    "withdraw",
    "select",
    "propose",
    "accept",
    "submit",
    "run",
    "review",
    "release",
    "claim",
    "settle",
    "say",
    "grant",
    "cancel",
    "decline",
  ]).describe("A command's type; `run` and `review` both end in a `verdict`."),
  role: RoleName.optional(),
  duty: z.boolean().describe("Whether others are waiting for it."),
  deadline: Time.optional(),
});
export type Step = z.infer<typeof Step>;

/** Everything that `who` may do now, duties first. `decide` takes each of these, and no other. */
export function nextSteps(mission: Mission, who: Candidate): Step[] {
  const { stage, used } = mission;
  if (stage.phase === "closed") return [];
  const steps = stage.phase === "working"
    ? mission.roles.flatMap((role) => [...roleSteps(mission, role, who)])
    : [...formingSteps(mission, who, stage.clock.until)];

  const isRequester = who.agent === mission.requester.agent;
  if (isRequester && mission.settling && mission.settling.leases < limitsOf(mission.terms).leases) {
    steps.push({ action: "settle", duty: true, deadline: mission.settling.clock.until });
  }
  const messages = isParty(mission, who.agent)
    ? limitsOf(mission.terms).partyMessages
    : isApplicant(mission, who.agent)
    ? limitsOf(mission.terms).applicantCommands
    : 0;
  if ((used.messages[who.agent] ?? 0) < messages) {
    steps.push({ action: "say", duty: isRequester && mission.questioned });
  }
  if (isRequester && used.grants < limitsOf(mission.terms).grants) {
    steps.push({ action: "grant", duty: false });
  }
  if (isRequester && !(stage.phase === "working" && stage.cancelled)) {
    steps.push({ action: "cancel", duty: false });
  }
  return steps.sort((a, b) => Number(b.duty) - Number(a.duty));
}

/** The steps that a client of rules version `version` has words for. */
export function stepsKnownTo(version: number, steps: readonly Step[]): Step[] {
  return steps.filter(({ action }) => action !== "decline" || version >= FEATURES.guard.version);
}

function* formingSteps(mission: Mission, who: Candidate, deadline: number): Iterable<Step> {
  const { stage, terms, used } = mission;
  const draft = stage.phase === "signing" ? stage.draft : undefined;
  const isRequester = who.agent === mission.requester.agent;
  const isDrafted = draft !== undefined && helpersOf(draft.pact.split).includes(who.agent);

  if (draft && (isRequester || isDrafted)) {
    if (!hasSigned(draft, who.agent)) {
      yield { action: "accept", duty: unsigned(draft).includes(who.agent), deadline };
    }
    if (used.counters < limitsOf(mission.terms).counters) {
      yield { action: "propose", duty: false, deadline };
    }
  }
  if (!draft && isRequester && terms.select === "pick" && assignRoles(terms, mission.applicants)) {
    yield { action: "select", duty: true, deadline };
  }
  if (isApplicant(mission, who.agent)) yield { action: "withdraw", duty: false };
  if (isRequester && mission.applicants.length > 0) yield { action: "decline", duty: false };

  const { applicantCommands, applicants } = limitsOf(terms);
  const hasRoom = (used.applications[who.agent] ?? 0) < applicantCommands &&
    placesTaken(mission, who.agent) < applicants;
  if (isDrafted || !hasRoom) return;
  for (const role of terms.roles.filter((role) => fits(mission, role, who))) {
    yield { action: "apply", role: role.name, duty: false, deadline };
  }
}

function* roleSteps(mission: Mission, held: Role, who: Candidate): Iterable<Step> {
  const { state, terms } = held;
  const role = terms.name;
  const deadline = "clock" in state ? state.clock.until : undefined;
  if (holderOf(held) === who.agent) {
    if (state.status === "working") yield { action: "submit", role, duty: true, deadline };
    if (state.status === "working" || state.status === "waiting") {
      yield { action: "release", role, duty: false };
    }
  }
  if (state.status === "vacant" && fits(mission, terms, who)) {
    yield { action: "claim", role, duty: false, deadline };
  }
  const check = dueChecks(mission, held).find(({ by }) => by === who.agent);
  if (check) {
    yield { action: check.strength === "judged" ? "review" : "run", role, duty: true, deadline };
  }
}

function fits(mission: Mission, role: RoleTerms, who: Candidate): boolean {
  return objection(eligibilityOf(mission, role), who) === undefined;
}
