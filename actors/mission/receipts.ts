import type { MissionId } from "../../protocol/mission/names.ts";
import { summaryOf } from "../../protocol/receipt/log_entry.ts";
import { type Receipt, signReceipt } from "../../protocol/receipt/receipt.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import type { Envelope } from "../../protocol/trust/signing.ts";
import { blobWrites, readBlob } from "../runtime/blobs.ts";
import type { Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";

/** A receipt's envelope and, from rules version 2 on, that of its summary. */
type StoredReceipt = Envelope & { readonly summary?: Envelope };

export interface IssuedReceipt {
  readonly receipt: Envelope;
  /** What the log holds: the receipt itself, or its summary. */
  readonly entry: Envelope;
}

export async function issueReceipt(hall: Signer, receipt: Receipt): Promise<StoredReceipt> {
  const summary = summaryOf(receipt);
  return {
    ...await signReceipt(hall, receipt),
    summary: summary && await signReceipt(hall, summary),
  };
}

export function receiptWrites(id: MissionId, stored: StoredReceipt): Write[] {
  return blobWrites(keyOf(id), utf8(JSON.stringify(stored)));
}

/** The receipt of a mission that has closed, logged or not. */
export async function readReceipt(store: Store, id: MissionId): Promise<IssuedReceipt | undefined> {
  const bytes = await readBlob(store, keyOf(id));
  if (!bytes) return undefined;
  const { summary, ...receipt } = JSON.parse(fromUtf8(bytes) ?? "") as StoredReceipt;
  return { receipt, entry: summary ?? receipt };
}

function keyOf(id: MissionId): Deno.KvKey {
  return ["receipt", id];
}
