import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { Acknowledgement } from "../mission/acknowledgement.ts";
import { SignedCommand } from "../mission/command.ts";
import { Digest } from "../trust/digest.ts";

/**
 * The input of each of a site's tools. The intent proves who asks for what, and the hall's
 * acknowledgement that it was journalled first. The idempotency key is the intent's signer, plan
 * and step. A site must not act on an intent once it has answered a newer one for that step.
 */
export const SiteCall = z.strictObject({
  intent: SignedCommand,
  acknowledgement: Acknowledgement,
  input: z.record(z.string(), z.unknown()).optional()
    .describe("To reserve or execute. An output stands in it as {output, digest, size}."),
  files: z.record(Digest, z.base64().max(Math.ceil(LIMITS.fileBytes / 3) * 4)).optional()
    .describe("The outputs that `input` names, by digest."),
});
export type SiteCall = z.infer<typeof SiteCall>;
