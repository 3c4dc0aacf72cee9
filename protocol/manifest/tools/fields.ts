import * as z from "zod";
import { LIMITS } from "../../limits.ts";

// Inputs that several tools take.

export const text = (description: string, most = 200): z.ZodString =>
  z.string().max(most).describe(description);
export const choice = (values: readonly string[], description: string): z.ZodString =>
  text(`${description} One of: ${values.join(", ")}.`);
export const mission = text("Mission id.");
export const role = text("Role name.");
export const pact = text("The pact's digest, exactly as in guild_get_mission.");
export const offset = z.int().min(0).default(0).describe("Where to carry on: take it from `more`.");
export const paging = {
  limit: z.int().min(1).max(LIMITS.pageItems).default(10).describe("At most this many."),
  cursor: text("Where to carry on: take it from `more`.").optional(),
};
export const reason = text("Why, for the party to read.", LIMITS.messageChars).optional();
export const missionFile = {
  mission: z.union([z.string().max(LIMITS.missionFileBytes), z.record(z.string(), z.unknown())])
    .optional()
    .describe('The mission, as an object or as YAML. guild_guide {topic: "mission"} has the form.'),
  path: text("Instead, a mission file in the working folder.", 1024).optional(),
};
export const outputs = z.array(z.strictObject({
  name: text("The output's name in the mission."),
  text: z.string().optional().describe("Its content. Give one of text, base64, path and digest."),
  base64: z.base64().optional(),
  path: text("A file in the working folder.", 1024).optional(),
  digest: text("The digest of a file already in this mission.").optional(),
  public: z.array(z.enum(["email", "phone"])).max(2).optional().describe(
    "Personal data in it that is public already.",
  ),
})).min(1).max(LIMITS.roleOutputs).optional()
  .describe("Every output of the role. After guild_lay_out_role, leave it out to use that folder.");
