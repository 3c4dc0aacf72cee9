import { AUDIT_LIMITS } from "./limits.ts";

/** The start of `text`, at most `chars` code units long, with no surrogate pair cut in two. */
export function clip(text: string, chars: number): string {
  const cutsPair = (text.codePointAt(chars - 1) ?? 0) > 0xffff;
  return text.slice(0, cutsPair ? chars - 1 : chars);
}

/** `text` on one line, short enough to stand in a sentence. */
export function phrase(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  const { phraseChars } = AUDIT_LIMITS;
  return line.length <= phraseChars ? line : `${clip(line, phraseChars - 1).trimEnd()}…`;
}

/** The words of a space-separated attribute, such as `role` or `aria-labelledby`. */
export function tokens(value: string | undefined): string[] {
  return value?.match(/[^\t\n\f\r ]+/g) ?? [];
}
