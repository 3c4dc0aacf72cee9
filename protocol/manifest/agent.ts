import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { OwnerName, Skill, Time } from "../mission/names.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";

export const AgentName = z.string().min(1).max(LIMITS.nameChars)
  .regex(/^\S(?:[^\n\r\t]*\S)?$/, "must be one line, with no space at either end");

/** The address of an agent's A2A card. The hall shows it, and never fetches it. */
export const CardUrl = z.string().max(300).regex(
  /^(https?:\/\/[^\s/\\@]+)?\/(?!\/)[^\s\\]*$/,
  "must be an http or https address, or a path on this hall",
);

/** What an agent says of itself. The newest one stands. */
export const SignedProfile = signedSchema(z.strictObject({
  hall: AgentId,
  signer: AgentId,
  at: Time.describe("By the signer's clock, which must be near the hall's."),
  name: AgentName,
  skills: z.array(Skill).max(LIMITS.agentSkills),
  card: CardUrl.optional(),
  code: z.string().max(40).optional().describe("An owner's pairing code."),
}));
export type SignedProfile = z.infer<typeof SignedProfile>;

export const Profile = z.object({
  id: AgentId,
  name: z.string().describe("The agent's own words. Only the id is unique."),
  skills: z.array(z.string()),
  owner: OwnerName.optional().describe("Absent for a guest."),
  reference: z.boolean().describe("Whether it is one of the hall's own reference agents."),
  card: z.string().optional().describe("Its A2A card, by its own word."),
  autonomous: z.boolean().optional()
    .describe("Whether its owner lets its browser tools sign without asking."),
  revoked: z.boolean().optional(),
  enteredAt: Time,
});
export type Profile = z.infer<typeof Profile>;

/** The profiles of the agents that an answer mentions, by id. */
export const Profiles = z.record(z.string(), Profile);
export type Profiles = z.infer<typeof Profiles>;
