/** A longer report, or one that nests deeper, counts as no report. */
export const MAX_REPORT_CHARS = 64 * 1024 * 1024;
export const MAX_REPORT_DEPTH = 32;
/** The most that is kept of the reason for one failure. */
export const MAX_MESSAGE_CHARS = 2000;

/** The start of why a test failed, to spread into its result. */
export function withMessage(text: unknown): { message?: string } {
  const message = typeof text === "string" ? text.trim().slice(0, MAX_MESSAGE_CHARS) : "";
  return message === "" ? {} : { message };
}
