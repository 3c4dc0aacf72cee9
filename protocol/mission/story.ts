import { counted } from "../rules/reasons.ts";
import { formatDuration } from "../text/duration.ts";
import type { AgentId } from "../trust/keys.ts";
import type { Event } from "./chain.ts";
import type { Ending, Fact, Leaving, RoleEnd } from "./facts.ts";

const LEAVINGS: Record<Leaving, string> = {
  silent: "went silent, and defaulted on",
  attempts: "used up its attempts, and defaulted on",
  rejected: "did not satisfy the reviewer, and lost",
  released: "released",
};

const ROLE_ENDS: Record<RoleEnd, string> = {
  accepted: "is accepted",
  unverified: "ends unverified: its check never came",
  unfilled: "ends unfilled",
  blocked: "ends without starting: a role before it was not accepted",
  cancelled: "is cancelled",
};

export const ENDING_SENTENCES: Record<Ending, string> = {
  all_accepted: "The mission is completed: every role was accepted.",
  role_not_accepted: "The mission failed: not every role was accepted.",
  not_settled: "The mission failed: its settlement did not commit. Accepted work keeps its credit.",
  requester_cancelled: "The mission was cancelled by its requester.",
  removed: "The mission was cancelled: a file that it needed was removed.",
  no_party: "The mission expired: no party formed.",
  requester_silent: "The mission expired: its requester did not answer in time.",
};

/** An event in plain sentences, one for each of its facts. It holds no prose of any party's. */
export function storyOf(event: Event, nameOf: (agent: AgentId) => string): string[] {
  const { signer, hall, body } = event.command.payload;
  const name = (agent: AgentId): string => agent === hall ? "The hall" : nameOf(agent);
  const story = event.facts.map((fact) => sentence(fact, signer, name));
  if (body.type !== "lapse") return story;
  const silence = formatDuration(event.at - body.since, 2);
  return story.with(0, `No sign of life came for ${silence}. ${story[0]}`);
}

function sentence(fact: Fact, sender: AgentId, name: (agent: AgentId) => string): string {
  const signer = name(sender);
  switch (fact.type) {
    case "posted":
      return `${signer} posted the mission.`;
    case "applied":
      return `${signer} applied for ${fact.roles.join(", ")}.`;
    case "withdrew":
      return `${signer} withdrew.`;
    case "drafted": {
      if (fact.split.length === 0) return "A pact is drafted, with no roles.";
      const shares = fact.split.map(({ role, helper, points, workMs }) =>
        `${name(helper)} as ${role} (${counted(points, "point")}, ${formatDuration(workMs, 2)})`
      );
      return `${fact.proposer ? `${signer} countered` : "A pact is drafted"}: ${
        shares.join("; ")
      }.`;
    }
    case "signed":
      return `${signer} signed the pact.`;
    case "dropped": {
      const names = fact.agents.map(name).join(", ");
      return fact.agents.includes(sender)
        ? `${signer} withdrew from the draft. Recruiting resumes.`
        : `The draft was not signed in time. Dropped: ${names}. Recruiting resumes.`;
    }
    case "guarded":
      return "The mission is guarded: guests who come and go use up none of its limits.";
    case "dismissed": {
      const names = fact.agents.map(name).join(", ");
      return fact.barred
        ? `${signer} turned ${names} down.`
        : `${signer} passed over ${names}, to make way for other helpers.`;
    }
    case "bound":
      return `The pact is bound${fact.presigned ? ", presigned by the requester" : ""}: ` +
        `${fact.digest.slice(0, 19)}.`;
    case "started":
      return `The role ${fact.role} starts.`;
    case "submitted":
      return `${signer} submitted ${fact.outputs.map((output) => output.name).join(", ")}.`;
    case "checked": {
      const passed = fact.results.filter(({ status }) => status === "pass").length;
      const rules = counted(fact.results.length, "rule");
      return `${signer} checked ${fact.role}: ${passed} of ${rules} passed.`;
    }
    case "returned":
      return `The work on ${fact.role} is sent back${fact.byOpinion ? " for changes" : ""}.`;
    case "vacated":
      return `${name(fact.agent)} ${LEAVINGS[fact.cause]} the role ${fact.role}.`;
    case "claimed":
      return `${signer} signed the same pact, and took over the role ${fact.role}.`;
    case "ended":
      return `The role ${fact.role} ${ROLE_ENDS[fact.status]}.`;
    case "said":
      return `${signer} ${
        { message: "wrote", question: "asked", progress: "reported" }[fact.kind]
      }.`;
    case "granted":
      return `${signer} granted ${formatDuration(fact.ms)} more${
        fact.role ? ` to ${fact.role}` : ""
      }.`;
    case "paused":
      return `The hall was away for ${formatDuration(fact.to - fact.from, 2)}, so deadlines move.`;
    case "settling":
      return "Settlement waits for the requester's consent.";
    case "consented":
      return `${signer} consented to the plan, and is carrying it out.`;
    case "intended":
      return fact.move === "status"
        ? `The site of ${fact.step} is asked what happened.`
        : `The site of ${fact.step} is told to ${fact.move}.`;
    case "stated":
      return `The site of ${fact.step} signed: ${fact.effect}.`;
    case "unwinding":
      return `${signer} turned the settlement round.`;
    case "cancelled":
      return `${signer} cancelled. Work that is already delivered is still checked.`;
    case "closed":
      return ENDING_SENTENCES[fact.ending];
  }
}
