import { decodeText } from "../text/decode.ts";
import { SAFETY_LIMITS } from "./limits.ts";

/**
 * How strictly a text is read. Prose is shown to people and models as it is; a file may be code
 * that handles dangerous things; `raw` is noise in which only unmistakable shapes count.
 */
export type Setting = "prose" | "file" | "raw";

export interface Reading {
  readonly text: string;
  readonly setting: Setting;
}

const LENIENT_UTF8 = new TextDecoder("utf-8");

/**
 * The texts that a reader might see in `bytes`. There can be several, because one stray byte or a
 * false byte order mark changes what `decodeText` sees, but not what another program does.
 */
export function readings(bytes: Uint8Array): Reading[] {
  const decoded = decodeText(bytes);
  if (decoded?.encoding === "utf-8") return [{ text: decoded.text, setting: "file" }];
  const narrow = LENIENT_UTF8.decode(bytes);
  if (decoded?.encoding === "windows-1252") {
    return [{ text: decoded.text, setting: "file" }, judge(narrow)];
  }
  if (decoded) return [{ text: decoded.text, setting: "file" }, { text: narrow, setting: "raw" }];

  // NULs may part one string from the next, or lie inside one, as in embedded UTF-16.
  const parted = judge(narrow);
  const joined = { ...parted, text: LENIENT_UTF8.decode(withoutNul(bytes)) };
  const wide = damagedUtf16(bytes);
  if (wide === undefined) return [parted, joined];
  return [judge(wide), { text: narrow, setting: "raw" }];
}

/** Text with a few stray bytes in it is still text. */
function judge(text: string): Reading {
  const most = Math.max(2, text.length * SAFETY_LIMITS.binaryShare);
  let noise = 0;
  for (let index = 0; index < text.length && noise <= most; index++) {
    const unit = text.charCodeAt(index);
    if (unit === 0xfffd || unit < 9 || (unit > 13 && unit < 27)) noise++;
  }
  return { text, setting: noise > most ? "raw" : "file" };
}

function withoutNul(bytes: Uint8Array): Uint8Array {
  const kept = new Uint8Array(bytes.length);
  let length = 0;
  for (let index = 0; index < bytes.length; index++) {
    if (bytes[index] !== 0) kept[length++] = bytes[index]!;
  }
  return kept.subarray(0, length);
}

/** The text of a file marked as UTF-16, which a NUL or an odd last byte made binary. */
function damagedUtf16(bytes: Uint8Array): string | undefined {
  const mark = (bytes[0] ?? 0) << 8 | (bytes[1] ?? 0);
  if (mark !== 0xfffe && mark !== 0xfeff) return undefined;
  const decoder = new TextDecoder(mark === 0xfffe ? "utf-16le" : "utf-16be");
  return decoder.decode(bytes).replaceAll("\0", "");
}
