import * as z from "zod";
import { Digest } from "../../trust/digest.ts";
import { AgentId } from "../../trust/keys.ts";
import { ended } from "../facts.ts";
import { hasEnded } from "../state.ts";
import { commandKind } from "./kind.ts";

export const abandon = commandKind({
  schema: z.strictObject({ type: z.literal("abandon"), file: Digest, by: AgentId })
    .describe("The hall's word that a file which the mission needs was removed, and by whom."),
  sender: "hall",
  decide: ({ roles }, { by }) => [
    ...roles.filter((role) => !hasEnded(role)).map(({ terms }) => ended(terms.name, "cancelled")),
    { type: "closed", outcome: "cancelled", ending: "removed", by },
  ],
});
