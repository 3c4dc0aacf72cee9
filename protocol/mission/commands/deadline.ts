import * as z from "zod";
import { GuildError, invalid } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { closedAsItStands } from "../../settlement/settling.ts";
import { dueChecks } from "../checks.ts";
import { drafted, unsigned } from "../consequence.ts";
import { closed, ended, type Fact } from "../facts.ts";
import { postedSplit } from "../pact.ts";
import { assignRoles } from "../selection.ts";
import { type Draft, lastTenure, type Mission, nextDeadline, type Role } from "../state.ts";
import { commandKind } from "./kind.ts";

export const deadline = commandKind({
  schema: z.strictObject({
    type: z.literal("deadline"),
    standing: z.array(z.int().min(0)).max(LIMITS.applicants).optional()
      .describe("When `best` recruiting ends: each applicant's standing, in order of applying."),
  }).describe("The hall's word that the time has come. It ends every wait that is overdue."),
  sender: "hall",
  decide(mission, { standing }, { at }) {
    const { stage, settling } = mission;
    if (nextDeadline(mission)! > at) {
      throw new GuildError("wrong_state", "No deadline has passed.", {
        where: `mission ${mission.id}`,
        next: "Wait for the deadline.",
      });
    }
    if (standing?.length !== (needsStanding(mission) ? mission.applicants.length : undefined)) {
      const message = "is one number for each applicant when `best` recruiting ends, else absent";
      throw invalid("The deadline", [{ where: "standing", message }]);
    }
    if (settling) return [settling.lease ? closedAsItStands(settling) : closed("requester_silent")];
    if (stage.phase === "recruiting") return [endRecruiting(mission, standing)];
    if (stage.phase === "signing") return [endSigning(stage.draft)];
    return mission.roles
      .filter(({ state }) => "clock" in state && state.clock.until <= at)
      .map((role) => endWait(mission, role));
  },
});

export function needsStanding({ stage, terms }: Mission): boolean {
  return stage.phase === "recruiting" && terms.select === "best";
}

function endRecruiting(mission: Mission, standing: readonly number[] = []): Fact {
  const { terms, applicants } = mission;
  const rank = new Map(applicants.map((applicant, index) => [applicant, standing[index] ?? 0]));
  const helpers = assignRoles(terms, applicants.toSorted((a, b) => rank.get(b)! - rank.get(a)!));
  if (!helpers) return closed("no_party");
  if (terms.select === "pick") return closed("requester_silent");
  return drafted(mission, postedSplit(terms, helpers));
}

function endSigning(draft: Draft): Fact {
  const { pact, proposer } = draft;
  const missing = unsigned(draft);
  if (!missing.includes(pact.requester)) return { type: "dropped", agents: missing };
  // A requester need not answer a helper's counter, or any helper could sink a presigned mission.
  if (proposer && proposer !== pact.requester) return { type: "dropped", agents: [proposer] };
  return closed("requester_silent");
}

function endWait(mission: Mission, role: Role): Fact {
  const { name } = role.terms;
  if (role.state.status === "vacant") return ended(name, "unfilled");
  if (role.state.status === "checking") {
    return ended(name, "unverified", [...new Set(dueChecks(mission, role).map(({ by }) => by))]);
  }
  return { type: "vacated", role: name, agent: lastTenure(role).agent, cause: "silent" };
}
