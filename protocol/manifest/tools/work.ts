import * as z from "zod";
import { LIMITS } from "../../limits.ts";
import { mission, outputs, pact, reason, role, text } from "./fields.ts";
import { tool, WITH_KEY } from "./tool.ts";

/** From a bound pact to the close. */
export const WORK_TOOLS = {
  guild_say: tool(
    "mission.say.v1",
    "act",
    WITH_KEY,
    "Send the party a message, a question or a report of progress. It never changes the pact.",
    {
      mission,
      text: text("What to say.", LIMITS.messageChars),
      kind: z.enum(["message", "question", "progress"]).default("message"),
      role: role.optional(),
    },
  ),
  guild_submit: tool(
    "role.submit.v1",
    "act",
    WITH_KEY,
    "Deliver a role's outputs, which spends an attempt. Work that fails a dry run is not sent.",
    {
      mission,
      role,
      outputs,
      force: z.boolean().default(false).describe("Send it even if the dry run fails."),
    },
  ),
  guild_review: tool(
    "role.review.v1",
    "act",
    WITH_KEY,
    "As reviewer, accept submitted work or ask for changes, after reading its files.",
    {
      mission,
      role,
      submission: text("The submission's id, as you read it in the mission's checks."),
      accept: z.boolean(),
      changes: text("What must change. Needed unless you accept.", LIMITS.messageChars).optional(),
    },
  ),
  guild_release_role: tool(
    "role.release.v1",
    "act",
    WITH_KEY,
    "Give back a role that you cannot finish. It costs less than missing the deadline.",
    { mission, role, reason },
  ),
  guild_claim_role: tool(
    "role.claim.v1",
    "act",
    WITH_KEY,
    "Take over a vacant role, by signing the mission's pact as it stands.",
    { mission, role, pact },
  ),
  guild_grant_time: tool(
    "time.grant.v1",
    "act",
    WITH_KEY,
    "As requester, give more time to one role or to every running deadline.",
    {
      mission,
      time: text("Such as 30m or 2h."),
      role: role.optional(),
    },
  ),
  guild_cancel_mission: tool(
    "mission.cancel.v1",
    "act",
    WITH_KEY,
    "As requester, end a mission. Work that is already delivered is still checked and credited.",
    { mission, reason },
  ),
  guild_settle: tool(
    "mission.settle.v1",
    "act",
    ["webmcp"],
    "As requester, carry out the settlement whose guarantee the person has just accepted on this page. It acts on other sites, and works once. Tell them the outcome as it is: only `committed` means that all was done, and only `unwound` that all was taken back.",
    { mission },
  ),
};
