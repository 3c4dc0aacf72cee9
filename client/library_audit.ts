import { GuildError } from "../protocol/errors.ts";
import * as dossiers from "../protocol/receipt/audit.ts";

type Findings = Omit<dossiers.Account, "verdict">;

/**
 * The first release had no verdict `unsupported`, so its programs read an account from any that is
 * not `fail`. They still compile, and reading one that is not there throws `unsupported_version`.
 */
export type Audit =
  | Exclude<dossiers.Audit, { verdict: "unsupported" }>
  | (Findings & { readonly verdict: "unsupported"; readonly flaw: dossiers.Flaw });

const FINDINGS = [
  ...["title", "receipt", "signers", "recomputed", "acknowledged", "removals", "logIndex"] as const,
  ...["gaps", "hallsWord", "requestersWord", "confirmedSites", "breaches"] as const,
] satisfies (keyof Findings)[];

/** Checks a dossier offline. `given` is the file's bytes, a `Blob` of them, or its data. Only `pass` is a pass. */
export async function audit(given: unknown, options?: dossiers.AuditOptions): Promise<Audit> {
  const result = await dossiers.audit(given, options);
  if (result.verdict !== "unsupported") return result;
  const get = (): never => {
    throw new GuildError("unsupported_version", result.flaw.message, {
      next: "Upgrade guildhall, and audit it again.",
    });
  };
  for (const name of FINDINGS) Object.defineProperty(result, name, { get });
  return result as Audit;
}
