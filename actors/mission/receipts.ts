import type { MissionId } from "../../protocol/mission/names.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { Envelope } from "../../protocol/trust/signing.ts";
import { blobWrites, readBlob } from "../runtime/blobs.ts";
import type { Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";

export function receiptWrites(id: MissionId, envelope: Envelope): Write[] {
  return blobWrites(keyOf(id), utf8(JSON.stringify(envelope)));
}

/** The receipt of a mission that has closed, logged or not. */
export async function readReceipt(store: Store, id: MissionId): Promise<Envelope | undefined> {
  const bytes = await readBlob(store, keyOf(id));
  return bytes && JSON.parse(fromUtf8(bytes) ?? "") as Envelope;
}

function keyOf(id: MissionId): Deno.KvKey {
  return ["receipt", id];
}
