import * as z from "zod";
import { invalid } from "../../errors.ts";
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
  { signer, id, mission }: { signer: AgentId; id: string; mission: MissionId },
  terms: Terms,
): void {
  const problems = termsProblems(terms);
  if (mission !== missionIdOf(signer, id)) {
    const message = `does not follow from the signer and id; use ${missionIdOf(signer, id)}`;
    problems.push({ where: "mission", message });
  }
  if (problems.length > 0) throw invalid("The mission", problems);
}
