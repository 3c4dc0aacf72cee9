import { decodeText, type Encoding, looksLikeUtf16, utf8 } from "./decode.ts";

export const ENCODING_NAMES: Readonly<Record<Encoding, string>> = {
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16LE",
  "utf-16be": "UTF-16BE",
  "windows-1252": "Windows-1252",
};

const LENIENT_UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });
const [LF, CR] = [0x0a, 0x0d];

/**
 * A sentence about `subject` if `decodeText` reads `bytes` as something other than UTF-8: as what,
 * why, and the cure. For a `secret` file it gives away no byte and no line.
 */
export function encodingNotice(
  subject: string,
  bytes: Uint8Array,
  { secret = false } = {},
): string | undefined {
  const encoding = decodeText(bytes)?.encoding;
  if (encoding === undefined || encoding === "utf-8") return undefined;
  const reading = `${subject} was read as ${ENCODING_NAMES[encoding]}, not UTF-8`;
  if (secret) return `${reading}; its owner should save it as UTF-8.`;
  if (encoding !== "windows-1252") return `${reading}, from line 1 on; save it as UTF-8.`;
  const offset = firstBadByte(bytes);
  const byte = `0x${bytes[offset]!.toString(16).toUpperCase()}`;
  return `${reading}, because of the byte ${byte} on line ${lineAt(bytes, offset)}, ` +
    "so its letters may be garbled; correct that line, or save the file as UTF-8.";
}

/** What to say after the name of a file that was taken for binary, if it is text after all. */
export function unmarkedUtf16Notice(bytes: Uint8Array): string | undefined {
  if (!looksLikeUtf16(bytes)) return undefined;
  return "looks like UTF-16 with no byte order mark, which is read only if it is mostly Latin; " +
    "save it as UTF-8";
}

/** A round trip keeps every byte up to the first bad one, where it puts U+FFFD. */
function firstBadByte(bytes: Uint8Array): number {
  const mended = utf8(LENIENT_UTF8.decode(bytes));
  let offset = 0;
  while (offset < bytes.length && mended[offset] === bytes[offset]) offset++;
  // The bad bytes may begin as U+FFFD's own do.
  while (mended[offset]! >> 6 === 2) offset--;
  return offset;
}

function lineAt(bytes: Uint8Array, offset: number): number {
  let line = 1;
  for (let index = 0; index < offset; index++) {
    if (bytes[index] === LF || (bytes[index] === CR && bytes[index + 1] !== LF)) line++;
  }
  return line;
}
