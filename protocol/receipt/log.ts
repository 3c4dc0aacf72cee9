import { base64 } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../text/decode.ts";
import { canonical } from "../trust/canonical.ts";
import { Checkpoint, HashText, openCheckpoint } from "../trust/checkpoint.ts";
import type { AgentId } from "../trust/keys.ts";
import { checkInclusion, type Hash, leafHash } from "../trust/merkle.ts";
import type { Envelope } from "../trust/signing.ts";

/** The hashes of a proof. A tree of 2^53 leaves needs no more. */
export const ProofHashes = z.array(HashText).max(54);

/** That a receipt is in a hall's log. */
export const LogProof = z.strictObject({
  checkpoint: Checkpoint,
  index: z.int().min(0).describe("The receipt's position in the log."),
  hashes: ProofHashes.describe("The RFC 6962 audit path."),
});
export type LogProof = z.infer<typeof LogProof>;

/** A leaf of the log is the canonical JSON of a receipt's envelope. */
function leafOf(envelope: Envelope): Uint8Array {
  return utf8(canonical(envelope));
}

export function leafHashOf(envelope: Envelope): Hash {
  return leafHash(leafOf(envelope));
}

/** Whether `proof` shows `envelope` in a tree that `hall` signed. */
export async function isLogged(
  hall: AgentId,
  envelope: Envelope,
  proof: LogProof,
): Promise<boolean> {
  if (!LogProof.safeParse(proof).success) return false;
  const tree = await openCheckpoint(hall, proof.checkpoint);
  const hashes = proof.hashes.map((hash) => base64.decode(hash));
  return tree !== undefined && checkInclusion(hashes, tree, proof.index, leafHashOf(envelope));
}
