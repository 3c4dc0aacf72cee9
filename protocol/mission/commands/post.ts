import * as z from "zod";
import { invalid, type Problem } from "../../errors.ts";
import { formatPath } from "../../parse.ts";
import type { AgentId } from "../../trust/keys.ts";
import { type MissionId, missionIdOf } from "../names.ts";
import { Terms, termsProblems } from "../terms.ts";
import { commandKind, stageIn } from "./kind.ts";

export const post = commandKind({
  schema: z.strictObject({ type: z.literal("post"), terms: Terms })
    .describe("Open a mission. Upload its posting and inputs first."),
  sender: "anyone",
  // Only a second post comes here: the first has no mission to be decided on.
  decide: (mission) => stageIn<never>(mission, "post again"),
});

/** Refuses a first command that could not open a mission. */
export function vetPost(
  { hall, signer, id, mission }: { hall: AgentId; signer: AgentId; id: string; mission: MissionId },
  terms: Terms,
): void {
  const problems = [...termsProblems(terms), ...hallAsChecker(terms, hall)];
  if (mission !== missionIdOf(signer, id)) {
    const message = `does not follow from the signer and id; use ${missionIdOf(signer, id)}`;
    problems.push({ where: "mission", message });
  }
  if (problems.length > 0) throw invalid("The mission", problems);
}

function* hallAsChecker({ roles }: Terms, hall: AgentId): Iterable<Problem> {
  for (const role of roles) {
    for (const { name, rules } of role.outputs) {
      const index = rules.findIndex(({ by }) => by === hall);
      if (index < 0) continue;
      yield {
        where: formatPath(["roles", role.name, "outputs", name, index]),
        message: "names the hall, which neither runs nor reviews work; name an agent",
      };
    }
  }
}
