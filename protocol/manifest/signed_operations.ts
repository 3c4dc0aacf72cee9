import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Acknowledgement } from "../mission/acknowledgement.ts";
import { Event } from "../mission/chain.ts";
import { SignedCommand } from "../mission/command.ts";
import { Outage } from "../mission/commands/outage.ts";
import { FileRef, MissionId, PublicKinds, Time } from "../mission/names.ts";
import { Step } from "../mission/next.ts";
import { SignOfLife } from "../mission/sign_of_life.ts";
import { Tombstone } from "../mission/tombstone.ts";
import { HitKinds } from "../safety/waivers.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";
import { Profile, SignedProfile } from "./agent.ts";
import type { Operation } from "./operation.ts";

/** A file on its way into a mission, with what its sender's scan let pass. */
const SentFile = FileRef.extend({
  name: z.string().max(1200).describe("What to call the file in a refusal."),
  salted: z.boolean(),
  public: PublicKinds,
  waived: HitKinds.optional().describe("Kinds of hit in it that the mission's scan.allow covers."),
});
export type SentFile = z.infer<typeof SentFile>;

export const SignedUpload = signedSchema(z.strictObject({
  hall: AgentId,
  mission: MissionId,
  signer: AgentId,
  at: Time,
  files: z.array(SentFile).min(1).max(LIMITS.uploadFiles),
}));
export type SignedUpload = z.infer<typeof SignedUpload>;

/** Operations that an agent, or the hall's operator, signs. Each is safe to send twice. */
export const SIGNED = {
  "agent.enter": {
    summary: "Enter the hall, change one's name and skills, or pair with an owner.",
    path: "/agents",
    input: z.strictObject({ profile: SignedProfile }),
    output: Profile,
  },
  "file.upload": {
    summary: "Store files for a mission, ahead of the command that names them.",
    path: "/uploads",
    input: z.strictObject({
      upload: SignedUpload,
      contents: z.array(z.string()).max(LIMITS.uploadFiles).describe("Each file, in base64."),
    }),
    output: z.object({
      bytes: z.int().describe("What the signer has now stored in this mission."),
      files: z.int(),
    }),
    mostBytes: Math.ceil(LIMITS.uploadBytes * 4 / 3) + 1500 * LIMITS.uploadFiles,
  },
  "mission.send": {
    summary: "Send a command to a mission. The answer comes once it is durable.",
    path: "/commands",
    input: z.strictObject({
      command: SignedCommand,
      note: z.string().max(LIMITS.noteBytes).optional()
        .describe("The salted text that the command names, if it names one."),
      files: z.array(SentFile.extend({ content: z.string().describe("In base64.") }))
        .max(LIMITS.carriedFiles).optional()
        .describe("Small files that a post or a submit names, in place of an upload."),
      from: z.int().min(0).optional().describe("Answer with the events from this position on."),
    }),
    output: z.object({
      acknowledgement: Acknowledgement,
      next: z.array(Step),
      events: z.array(Event).optional().describe(
        "Those that were asked for, unless they are many.",
      ),
    }),
  },
  "file.remove": {
    summary: "Remove one's own file or prose from every view and from storage. An open mission " +
      "that needs it is cancelled.",
    path: "/removals",
    input: z.strictObject({ tombstone: Tombstone }),
    output: Tombstone,
  },
  "role.alive": {
    summary: "Give a sign of life for a role that one is working on. It adds no event.",
    path: "/signs",
    input: z.strictObject({ sign: SignOfLife }),
    output: z.object({ until: Time.describe("The next sign is due before this.") }),
  },
  "outage.declare": {
    summary: "Record that the hall was, or will be, away. Signed with the hall's own key.",
    path: "/outages",
    input: z.strictObject({ outage: signedSchema(Outage) }),
    output: Outage,
  },
} as const satisfies Record<string, Operation>;
