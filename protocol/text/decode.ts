// Runtimes disagree on their own Windows-1252 decoders, and this library follows the standard on all.
import { windows1252toString } from "@exodus/bytes/single-byte.js";
import { utf16toStringLoose } from "@exodus/bytes/utf16.js";

/** The encodings that people's files arrive in. */
export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

interface DecodedText {
  /** The text, without its byte order mark. Line ends are as they were. */
  readonly text: string;
  readonly encoding: Encoding;
}

const STRICT_UTF8 = new TextDecoder("utf-8", { fatal: true });
const UTF8 = new TextEncoder();
const SNIFF_BYTES = 4096;

/** The UTF-8 bytes of `text`. */
export function utf8(text: string): Uint8Array<ArrayBuffer> {
  return UTF8.encode(text);
}

/** The text of `bytes`, or `undefined` unless they are well-formed UTF-8. */
export function fromUtf8(bytes: Uint8Array): string | undefined {
  try {
    return STRICT_UTF8.decode(bytes);
  } catch {
    return undefined;
  }
}

/**
 * Reads a file as text, alike on every runtime: UTF-16 by its byte order mark or its zero bytes,
 * then UTF-8, then Windows-1252. Gives `undefined` for a binary file, which is one that holds NUL.
 *
 * Released verdicts depend on these guesses, so they never change. A caller tells its user of one
 * with `encodingNotice`, and a new format takes `fromUtf8`.
 */
export function decodeText(bytes: Uint8Array): DecodedText | undefined {
  const wide = utf16Order(bytes);
  // Most binary files show a NUL early, which spares decoding them.
  if (!wide && bytes.subarray(0, 64).includes(0)) return undefined;
  const decoded = wide ? { text: decodeUtf16(bytes, wide), encoding: wide } : decodeNarrow(bytes);
  return decoded.text.includes("\0") ? undefined : decoded;
}

function decodeNarrow(bytes: Uint8Array): DecodedText {
  const text = fromUtf8(bytes);
  if (text !== undefined) return { text, encoding: "utf-8" };
  return { text: windows1252toString(bytes), encoding: "windows-1252" };
}

/**
 * Whether a file that `decodeText` calls binary looks like UTF-16 with no byte order mark, as one
 * in Cyrillic or Chinese does. It only words a message, and never decides a verdict.
 */
export function looksLikeUtf16(bytes: Uint8Array): boolean {
  if (bytes.length % 2 === 1) return false;
  return (["utf-16le", "utf-16be"] as const).some((order) => {
    const text = decodeUtf16(bytes.subarray(0, SNIFF_BYTES), order);
    // The sample may end inside a surrogate pair.
    const hasJunk = /[\p{Cc}\p{Co}\ufffd-\uffff]/u.test(text.replace(/\s|\ufffd$/g, ""));
    return /[ \n]/.test(text) && !hasJunk;
  }) && utf16Order(bytes) === undefined;
}

function decodeUtf16(bytes: Uint8Array, order: "utf-16le" | "utf-16be"): string {
  const text = utf16toStringLoose(bytes, order === "utf-16le" ? "uint8-le" : "uint8-be");
  return text.replace(/^\ufeff/, "");
}

function utf16Order(bytes: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (bytes.length < 2 || bytes.length % 2 === 1) return undefined;
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  // With no mark, Latin text shows a zero in most high bytes and in hardly any low byte.
  const sample = bytes.subarray(0, SNIFF_BYTES);
  let even = 0;
  let odd = 0;
  for (let index = 0; index < sample.length; index += 2) {
    if (sample[index] === 0) even++;
    if (sample[index + 1] === 0) odd++;
  }
  const units = sample.length / 2;
  if (odd > units / 2 && even <= units / 20) return "utf-16le";
  if (even > units / 2 && odd <= units / 20) return "utf-16be";
  return undefined;
}
