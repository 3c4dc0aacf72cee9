import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { AgentId } from "../../trust/keys.ts";
import { isApplicant } from "../eligibility.ts";
import { guarding } from "../guard.ts";
import { commandKind, LOOK_AGAIN, stageIn } from "./kind.ts";

export const decline = commandKind({
  schema: z.strictObject({ type: z.literal("decline"), agent: AgentId })
    .describe("Turn an applicant down for good, drafted or not. It guards the mission."),
  sender: "requester",
  decide(mission, { agent }) {
    stageIn(mission, "turn an applicant down", "recruiting", "signing");
    if (!isApplicant(mission, agent)) {
      throw new GuildError("stale", `${agent} is not among the applicants now.`, {
        where: "agent",
        next: LOOK_AGAIN,
      });
    }
    return [...guarding(mission), { type: "dismissed", agents: [agent], barred: true }];
  },
});
