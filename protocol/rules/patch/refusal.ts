import { type Details, reason } from "../reasons.ts";
import type { Reason } from "../rule.ts";

export type PatchCode =
  | "empty_patch"
  | "malformed_patch"
  | "unsafe_path"
  | "link_or_submodule"
  | "unsafe_link"
  | "not_git_form"
  | "binary_patch"
  | "does_not_apply"
  | "patch_too_large";

/** Why a patch cannot be read or applied. */
export interface PatchRefusal {
  readonly ok: false;
  readonly code: PatchCode;
  readonly reasons: readonly Reason[];
}

/** Unwinds the parser or the applier. It never leaves this folder: callers get a `PatchRefusal`. */
export class Refused extends Error {
  constructor(
    readonly code: PatchCode,
    message: string,
    readonly detail: Details = {},
  ) {
    super(message);
  }

  get reason(): Reason {
    // The message names its own place, which may be in the patch and in a file at once.
    return { ...reason(this.detail, ""), message: reason({}, this.message).message };
  }
}

/** The refusal that `error` carries. Throws any other error again. */
export function refusalOf(error: unknown): PatchRefusal {
  if (!(error instanceof Refused)) throw error;
  return { ok: false, code: error.code, reasons: [error.reason] };
}
