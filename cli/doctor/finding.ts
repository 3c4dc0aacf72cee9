import { GuildError } from "../../protocol/errors.ts";

export interface Finding {
  /** What was looked at, such as `sandbox` or `hall key`. */
  readonly check: string;
  /** A `note` is worth knowing, and nothing is wrong. */
  readonly status: "ok" | "note" | "fault";
  readonly detail: string;
  /** Every fault has one. */
  readonly cure?: string;
}

export function ok(check: string, detail: string): Finding {
  return { check, status: "ok", detail };
}

export function note(check: string, detail: string, cure?: string): Finding {
  return { check, status: "note", detail, cure };
}

export function fault(check: string, detail: string, cure: string): Finding {
  return { check, status: "fault", detail, cure };
}

/** The fault that a refusal or a failed system call stands for. Throws any other error again. */
export function faultOf(check: string, error: unknown): Finding {
  if (error instanceof GuildError) {
    const problems = error.problems?.map(({ where, message }) => `${where}: ${message}`) ?? [];
    return fault(check, [error.message, ...problems].join("\n"), error.next);
  }
  if (!(error instanceof Error && "code" in error)) throw error;
  return fault(check, error.message, "Check the path and its permissions.");
}

/** Whether the first version number in `text` is before `least`. False if it holds none. */
export function isOlder(text: string, least: string): boolean {
  const version = /\d+(\.\d+)+/.exec(text)?.[0];
  return version !== undefined && version.localeCompare(least, "en", { numeric: true }) < 0;
}
