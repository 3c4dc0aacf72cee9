import { parseJson } from "../parse.ts";
import type { AgentId } from "../trust/keys.ts";
import { type Envelope, ReceivedEnvelope } from "../trust/signing.ts";
import type { Flaw } from "./flaw.ts";
import { isReceipt, openReceipt, type Receipt } from "./receipt.ts";

/** A receipt by itself, which people mistake for its dossier. */
export interface ReceiptFile {
  readonly envelope: Envelope;
  readonly receipt: Receipt;
}

/** The receipt that `bytes` are, if they are one. It checks no signature. */
export function receiptFileIn(bytes: Uint8Array): ReceiptFile | undefined {
  try {
    const envelope = ReceivedEnvelope.parse(parseJson(bytes, "The file"));
    return { envelope, receipt: openReceipt(envelope) };
  } catch {
    return undefined;
  }
}

/** Why the receipt is not the signed word of its hall, or of `hallKey` if that is given. */
export async function flawOfReceipt(
  { envelope, receipt }: ReceiptFile,
  hallKey?: AgentId,
): Promise<Flaw | undefined> {
  const { hall } = receipt.predicate;
  if (hallKey && hallKey !== hall) {
    const message = `The receipt is from ${hall}, not ${hallKey}.`;
    return { code: "wrong_hall", where: "hall", message };
  }
  if (await isReceipt(envelope, receipt)) return undefined;
  const message = "This is a receipt and not a dossier, and its hall did not sign it as it stands.";
  return { code: "bad_signature", where: "receipt", message };
}
