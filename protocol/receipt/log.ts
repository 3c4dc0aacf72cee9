import { base64 } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../text/decode.ts";
import { canonical } from "../trust/canonical.ts";
import { Checkpoint, HashText, openCheckpoint, ReceivedCheckpoint } from "../trust/checkpoint.ts";
import type { AgentId } from "../trust/keys.ts";
import { checkInclusion, type Hash, leafHash } from "../trust/merkle.ts";
import { Envelope, ReceivedEnvelope } from "../trust/signing.ts";
import { summaryOf } from "./log_entry.ts";
import { isReceipt, openReceipt } from "./receipt.ts";

/** The hashes of a proof. A tree of 2^53 leaves needs no more. */
export const ProofHashes = z.array(HashText).max(54);

/** That a receipt is in a hall's log. */
export const LogProof = z.strictObject({
  checkpoint: Checkpoint,
  index: z.int().min(0).describe("The receipt's position in the log."),
  hashes: ProofHashes.describe("The RFC 6962 audit path."),
  entry: Envelope.optional()
    .describe("From rules version 2 on: the summary of the receipt, which is what the log holds."),
});
export type LogProof = z.infer<typeof LogProof>;

/** A proof as a hall sends it, read into the form that a dossier holds. */
export const ReceivedLogProof = LogProof.extend({
  checkpoint: ReceivedCheckpoint,
  entry: ReceivedEnvelope.optional().describe(LogProof.shape.entry.description!),
});

/** A leaf of the log is the canonical JSON of an entry's envelope. */
function leafOf(envelope: Envelope): Uint8Array {
  return utf8(canonical(envelope));
}

export function leafHashOf(envelope: Envelope): Hash {
  return leafHash(leafOf(envelope));
}

/** Whether `proof` shows the receipt in `envelope`, or its summary, in a tree that `hall` signed. */
export async function isLogged(
  hall: AgentId,
  envelope: Envelope,
  proof: LogProof,
): Promise<boolean> {
  if (!LogProof.safeParse(proof).success) return false;
  const { entry } = proof;
  const summary = summaryOf(openReceipt(envelope));
  if (summary ? !entry || !await isReceipt(entry, summary) : entry) return false;
  const tree = await openCheckpoint(hall, proof.checkpoint);
  const hashes = proof.hashes.map((hash) => base64.decode(hash));
  return tree !== undefined &&
    checkInclusion(hashes, tree, proof.index, leafHashOf(entry ?? envelope));
}
