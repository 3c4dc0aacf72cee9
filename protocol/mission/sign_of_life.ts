import * as z from "zod";
import { formatDuration } from "../text/duration.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema } from "../trust/signing.ts";
import { MissionId, RoleName, Time } from "./names.ts";
import type { Terms } from "./terms.ts";

/** A holder's signed word that it is still at work. It lies outside the chain. */
export const SignOfLife = signedSchema(z.strictObject({
  hall: AgentId,
  mission: MissionId,
  signer: AgentId,
  role: RoleName,
  tenure: z.int().min(1),
  at: Time.describe("A sign counts only if this is later than that of the one before."),
}));
export type SignOfLife = z.infer<typeof SignOfLife>;

/** What a mission asks of its holders, as a sentence, if it asks for signs of life. */
export function signsAskedFor({ time: { aliveMs } }: Pick<Terms, "time">): string | undefined {
  return aliveMs === undefined
    ? undefined
    : `A holder at work that gives no sign of life for ${formatDuration(aliveMs)} defaults on ` +
      "its role. The work command and the stdio connector give signs while they run, and any " +
      "message of the holder's counts as one.";
}
