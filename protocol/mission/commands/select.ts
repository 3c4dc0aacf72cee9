import * as z from "zod";
import { GuildError, invalid, type Problem } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { AgentId } from "../../trust/keys.ts";
import { drafted } from "../consequence.ts";
import { RoleName } from "../names.ts";
import { postedSplit } from "../pact.ts";
import type { Mission } from "../state.ts";
import { commandKind, roleTermsNamed, stageIn } from "./kind.ts";

export const select = commandKind({
  schema: z.strictObject({
    type: z.literal("select"),
    party: z.array(z.strictObject({ role: RoleName, helper: AgentId })).min(1).max(LIMITS.roles),
  }).describe("Choose an applicant for each role, on a mission whose selection is `pick`."),
  sender: "requester",
  decide(mission, { party }) {
    stageIn(mission, "select", "recruiting");
    const { terms, applicants } = mission;
    if (terms.select !== "pick") {
      throw new GuildError("wrong_state", `Cannot select: the selection is "${terms.select}".`, {
        where: `mission ${mission.id}`,
        next: "Wait: the hall drafts the pact by itself.",
      });
    }
    const chosen = onePerRole(mission, party, "party");
    const problems: Problem[] = chosen
      .filter(({ role, helper }) =>
        !applicants.some(({ agent, roles }) => agent === helper && roles.includes(role))
      )
      .map(({ role, helper }) => ({
        where: `party.${role}`,
        message: `${helper} has not applied for this role; choose one who has`,
      }));
    const helpers = chosen.map(({ helper }) => helper);
    const size = new Set(helpers).size;
    const { min, max } = terms.party;
    if (size < min || size > max) {
      problems.push({ where: "party", message: `has ${size} helper(s); choose ${min} to ${max}` });
    }
    if (problems.length > 0) throw invalid("The party", problems);
    return [drafted(mission, postedSplit(terms, helpers))];
  },
});

/** `entries` in the order of the terms. Refuses unless they name each role exactly once. */
export function onePerRole<T extends { role: string }>(
  mission: Mission,
  entries: readonly T[],
  field: string,
): T[] {
  for (const { role } of entries) roleTermsNamed(mission, role);
  return mission.terms.roles.map(({ name }) => {
    const [entry, second] = entries.filter(({ role }) => role === name);
    if (entry && !second) return entry;
    const message = `${entry ? "repeats" : "leaves out"} the role ${name}; name each role once`;
    throw invalid(`The ${field}`, [{ where: field, message }]);
  });
}
