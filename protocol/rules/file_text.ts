import { decodeText } from "../text/decode.ts";
import { unmarkedUtf16Notice } from "../text/encoding_notice.ts";
import { RULE_LIMITS } from "./limits.ts";
import { type Details, reason } from "./reasons.ts";
import type { Output, Reason, RuleResult } from "./rule.ts";

/** Why a file could not be read. */
export interface Unreadable {
  readonly ok: false;
  readonly code: string;
  readonly reason: Reason;
}

export function unreadable(code: string, details: Details, problem: string): Unreadable {
  return { ok: false, code, reason: reason(details, problem) };
}

/** The verdict on an output that could not be read. */
export function failUnreadable({ code, reason }: Unreadable): RuleResult {
  return { status: "fail", code, reasons: [reason] };
}

/** The text of a file in any encoding that `decodeText` knows, or why it has none. */
export function readText(
  { name: file, bytes }: Output,
): { readonly ok: true; readonly text: string } | Unreadable {
  if (bytes.length > RULE_LIMITS.fileBytes) {
    const problem = `the file is over ${RULE_LIMITS.fileBytes} bytes; split it`;
    return unreadable("too_large", { file }, problem);
  }
  const decoded = decodeText(bytes);
  if (decoded !== undefined) return { ok: true, text: decoded.text };
  const unmarked = unmarkedUtf16Notice(bytes);
  if (unmarked) return unreadable("not_text", { file }, `the file ${unmarked}`);
  const zipped = bytes[0] === 0x50 && bytes[1] === 0x4b;
  const what = zipped ? "a ZIP archive, such as an .xlsx or .docx file" : "binary, or holds NUL";
  return unreadable("not_text", { file }, `the file is ${what}; save it as UTF-8 text`);
}
