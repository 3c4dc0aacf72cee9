import * as z from "zod";
import { limitsOf } from "../../limits.ts";
import { DurationMs } from "../../text/duration.ts";
import { RoleName } from "../names.ts";
import { hasEnded } from "../state.ts";
import { commandKind, expectRoom, roleNamed, wrongStatus } from "./kind.ts";

export const grant = commandKind({
  schema: z.strictObject({ type: z.literal("grant"), role: RoleName.optional(), ms: DurationMs })
    .describe("Give more time to one role or, with none named, to every running deadline."),
  sender: "requester",
  decide(mission, { role: name, ms }) {
    const role = name === undefined ? undefined : roleNamed(mission, name, "grant time to a role");
    if (role && hasEnded(role)) throw wrongStatus(role, "grant time");
    const next = "Let the deadlines run, or cancel and post again.";
    expectRoom(mission.used.grants, limitsOf(mission.terms).grants, "grants of time", next);
    return [{ type: "granted", role: name, ms }];
  },
});
