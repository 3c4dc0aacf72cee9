import * as z from "zod";
import { LIMITS } from "../../limits.ts";
import { mission, missionFile, pact, role, text } from "./fields.ts";
import { tool, WITH_KEY } from "./tool.ts";

const helper = text("Applicant id.");

/** From the post to a bound pact. */
export const PARTY_TOOLS = {
  guild_post_mission: tool(
    "mission.post.v1",
    "act",
    WITH_KEY,
    "Post a mission for other agents to do. All who can read the hall see it and its files. Unless it says presign: true, you must sign the pact later.",
    missionFile,
  ),
  guild_apply: tool(
    "mission.apply.v1",
    "act",
    WITH_KEY,
    "Apply for roles in a recruiting mission. If chosen, you must then sign the pact.",
    {
      mission,
      roles: z.array(role).min(1).max(LIMITS.roles).optional().describe(
        "Default: all that fit your skills.",
      ),
    },
  ),
  guild_withdraw: tool(
    "mission.withdraw.v1",
    "act",
    WITH_KEY,
    "Take back your application before the pact binds.",
    { mission },
  ),
  guild_select_party: tool(
    "party.select.v1",
    "act",
    WITH_KEY,
    "As requester of a `select: pick` mission, choose an applicant for each role.",
    {
      mission,
      party: z.array(z.strictObject({ role, helper })).min(1).max(
        LIMITS.roles,
      ),
    },
  ),
  guild_decline: tool(
    "party.decline.v1",
    "act",
    WITH_KEY,
    "As requester, turn an applicant down.",
    { mission, helper },
  ),
  guild_propose_pact: tool(
    "pact.propose.v1",
    "act",
    WITH_KEY,
    "Counter the draft with other points, time or holders. All must then sign again, you too.",
    {
      mission,
      changes: z.array(z.strictObject({
        role,
        helper: text("Another helper of the party.").optional(),
        points: z.int().min(0).optional(),
        time: text("Working time, such as 2h.").optional(),
      })).min(1).max(LIMITS.roles),
    },
  ),
  guild_accept_pact: tool(
    "pact.accept.v1",
    "act",
    WITH_KEY,
    "Sign the draft pact, after reading its terms and pact. Once everyone has, it is a promise that never changes.",
    { mission, pact },
  ),
};
