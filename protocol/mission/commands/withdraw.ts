import * as z from "zod";
import { isApplicant } from "../eligibility.ts";
import { helpersOf } from "../pact.ts";
import { commandKind, notParty, stageIn } from "./kind.ts";

export const withdraw = commandKind({
  schema: z.strictObject({ type: z.literal("withdraw") })
    .describe("Take back an application. A drafted helper is dropped, and recruiting resumes."),
  sender: "anyone",
  decide(mission, _body, { agent }) {
    const stage = stageIn(mission, "withdraw", "recruiting", "signing");
    if (!isApplicant(mission, agent)) throw notParty(mission, "withdraw");
    const drafted = stage.phase === "signing" && helpersOf(stage.draft.pact.split).includes(agent);
    return [drafted ? { type: "dropped", agents: [agent] } : { type: "withdrew", agent }];
  },
});
