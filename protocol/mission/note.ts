import * as z from "zod";
import { invalid } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parse, parseJson } from "../parse.ts";
import type { Reason } from "../rules/rule.ts";
import { fromUtf8, utf8 } from "../text/decode.ts";
import { SALT_LINE_BYTES, unsalted } from "../trust/salted.ts";

// A note is salted prose that travels with its command: a message, or a verdict's reasons.

export const Message = z.string().max(LIMITS.messageChars)
  .refine((text) => text.trim() !== "", "is empty; write something");

export const Reasons: z.ZodType<Reason[]> = z.array(z.strictObject({
  message: Message,
  file: z.string().optional(),
  line: z.number().optional(),
  row: z.number().optional(),
  field: z.string().optional(),
  expected: z.string().optional(),
  found: z.string().optional(),
})).min(1);

/** The content of a salted file. Throws `invalid_input` if it has no salt. */
export function contentOf(file: Uint8Array, subject: string): Uint8Array {
  const content = unsalted(file);
  if (content) return content;
  const message = "has no salt; begin it with 32 random hex digits and a line feed";
  throw invalid(subject, [{ where: "line 1", message }]);
}

export function parseMessage(file: Uint8Array): string {
  return parse(Message, fromUtf8(contentOf(file, "The message")), "The message");
}

export function parseReasons(file: Uint8Array): Reason[] {
  const subject = "The list of reasons";
  return parse(Reasons, parseJson(contentOf(file, subject), subject), subject);
}

/** As many of `reasons` as fit a note, and then how many do not. */
export function encodeReasons(reasons: readonly Reason[]): Uint8Array {
  const roomForTheCount = 100;
  let roomBytes = LIMITS.noteBytes - SALT_LINE_BYTES - roomForTheCount;
  const kept = reasons.filter((reason) =>
    (roomBytes -= utf8(JSON.stringify(reason)).length + 1) > 0
  );
  const more = reasons.length - kept.length;
  if (more > 0) kept.push({ message: `And ${more} more, which did not fit.` });
  return utf8(JSON.stringify(kept));
}
