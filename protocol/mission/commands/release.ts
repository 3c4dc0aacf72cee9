import * as z from "zod";
import { NoteRef, RoleName } from "../names.ts";
import { UsageReport } from "../usage.ts";
import { commandKind, heldRole, reportedUsage, wrongStatus } from "./kind.ts";

export const release = commandKind({
  schema: z.strictObject({
    type: z.literal("release"),
    role: RoleName,
    tenure: z.int().min(1),
    text: NoteRef.optional(),
    usage: UsageReport,
  }).describe("Give a role back, which costs less than a default."),
  sender: "anyone",
  decide(mission, body, act) {
    const role = heldRole(mission, body, act, "release");
    const { status } = role.state;
    if (status !== "waiting" && status !== "working") throw wrongStatus(role, "release");
    const usage = reportedUsage(mission, body.usage);
    return [{ type: "vacated", role: body.role, agent: act.agent, cause: "released", ...usage }];
  },
});
