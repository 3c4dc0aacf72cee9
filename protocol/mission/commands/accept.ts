import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { Digest } from "../../trust/digest.ts";
import { Signature } from "../../trust/keys.ts";
import { hasSigned } from "../consequence.ts";
import { helpersOf } from "../pact.ts";
import { commandKind, expectCurrent, notParty, stageIn } from "./kind.ts";

export const accept = commandKind({
  schema: z.strictObject({ type: z.literal("accept"), pact: Digest, signature: Signature })
    .describe("Sign the draft. The last signature binds it."),
  sender: "anyone",
  decide(mission, { pact, signature }, { agent }) {
    const { draft } = stageIn(mission, "accept", "signing");
    if (agent !== mission.requester.agent && !helpersOf(draft.pact.split).includes(agent)) {
      throw notParty(mission, "accept");
    }
    expectCurrent("pact", pact, draft.digest);
    if (hasSigned(draft, agent)) {
      throw new GuildError("wrong_state", "You have signed this draft already.", {
        where: `mission ${mission.id}`,
        next: "Wait for the others to sign.",
      });
    }
    return [{ type: "signed", agent, signature }];
  },
});
