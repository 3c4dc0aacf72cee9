import * as z from "zod";
import { Digest } from "../trust/digest.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";
import { MissionId, Time } from "./names.ts";

/** The hall's signed word that a command is durably in a chain. Its sender keeps it as proof. */
export const Acknowledgement = signedSchema(z.strictObject({
  hall: AgentId,
  mission: MissionId,
  seq: z.int().min(0),
  event: Digest.describe("The hash of the event that holds the command."),
  command: Digest.describe("The digest of the command's payload."),
  at: Time,
}));
export type Acknowledgement = z.infer<typeof Acknowledgement>;
