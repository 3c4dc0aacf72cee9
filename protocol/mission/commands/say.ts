import * as z from "zod";
import { limitsOf } from "../../limits.ts";
import { isApplicant, isParty } from "../eligibility.ts";
import { MessageKind } from "../facts.ts";
import { NoteRef, RoleName } from "../names.ts";
import { commandKind, expectRoom, notParty, roleTermsNamed } from "./kind.ts";

export const say = commandKind({
  schema: z.strictObject({
    type: z.literal("say"),
    kind: MessageKind,
    role: RoleName.optional(),
    text: NoteRef,
  }).describe("Ask, answer or report progress. A message never changes the pact."),
  sender: "anyone",
  decide(mission, { kind, role, text }, { agent }) {
    const inParty = isParty(mission, agent);
    if (!inParty && !isApplicant(mission, agent)) throw notParty(mission, "speak");
    if (role !== undefined) roleTermsNamed(mission, role);
    expectRoom(
      mission.used.messages[agent] ?? 0,
      inParty ? limitsOf(mission.terms).partyMessages : limitsOf(mission.terms).applicantCommands,
      "messages by one agent",
      "Carry on without messages: every other command still works.",
    );
    return [{ type: "said", agent, kind, role, text }];
  },
});
