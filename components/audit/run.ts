import type { Audit } from "../../protocol/receipt/audit.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { apiAddress } from "../addresses.ts";

/** A tab holds a dossier several times over. The command line takes larger ones. */
export const DOSSIER_BYTES = 128 * 1024 * 1024;
export const TOO_LARGE = "The dossier is over 128 MiB. Check it with guildhall audit FILE.";

/** Where an audit in the browser has got to. */
export type Progress =
  | { readonly state: "running" }
  | { readonly state: "done"; readonly audit: Audit }
  /** The file is a receipt that `hall` has signed, which is neither a dossier nor a forgery. */
  | { readonly state: "receipt"; readonly hall: AgentId; readonly mission: string }
  | { readonly state: "broken"; readonly why: string };

/** Audits what `read` gives. The audit's code is fetched now, on first use. It never rejects. */
export async function runAudit(
  read: () => Uint8Array | Promise<Uint8Array>,
  hallKey: AgentId | undefined,
): Promise<Progress> {
  try {
    if (!isSecureContext) {
      throw new Error("A browser checks signatures only over HTTPS or on localhost.");
    }
    const [{ audit }, bytes] = await Promise.all([
      import("../../protocol/receipt/audit.ts"),
      read(),
    ]);
    const found = await audit(bytes, { hallKey });
    const isNoDossier = found.verdict === "fail" && found.flaw.where === "dossier";
    return isNoDossier && await asReceipt(bytes, hallKey) || { state: "done", audit: found };
  } catch (error) {
    return { state: "broken", why: error instanceof Error ? error.message : String(error) };
  }
}

/** What to say of `bytes`, if they are a receipt. Its signature is all that can be checked. */
async function asReceipt(bytes: Uint8Array, hallKey?: AgentId): Promise<Progress | undefined> {
  const { flawOfReceipt, receiptFileIn } = await import("../../protocol/receipt/receipt_file.ts");
  const file = receiptFileIn(bytes);
  if (!file) return undefined;
  const flaw = await flawOfReceipt(file, hallKey);
  const { hall, mission } = file.receipt.predicate;
  return flaw
    ? { state: "done", audit: { verdict: "fail", flaw } }
    : { state: "receipt", hall, mission };
}

export async function fetchDossier(mission: string): Promise<Uint8Array> {
  const response = await fetch(apiAddress(mission, "dossier"));
  if (!response.ok) {
    throw new Error(
      `The hall did not hand over the dossier (status ${response.status}). Try again in a moment.`,
    );
  }
  const reader = response.body!.getReader();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  for (let size = 0; size <= DOSSIER_BYTES;) {
    const { done, value } = await reader.read();
    if (done) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value);
    size += value.length;
  }
  await reader.cancel();
  throw new Error(TOO_LARGE);
}
