import { concatBytes } from "@noble/hashes/utils.js";
import { hex } from "@scure/base";
import { utf8 } from "../text/decode.ts";

// Prose and hidden samples are stored as files that begin with a line of salt. Their digests then
// reveal nothing, even of a short or guessable text, once the file is sealed or removed.

export const SALT_BYTES = 16;
/** The salt in hex, and its line end. */
export const SALT_LINE_BYTES = SALT_BYTES * 2 + 1;

export function salted(salt: Uint8Array, content: Uint8Array): Uint8Array {
  return concatBytes(utf8(`${hex.encode(salt)}\n`), content);
}

/** The content of a salted file, or `undefined` if the file does not begin with a salt. */
export function unsalted(file: Uint8Array): Uint8Array | undefined {
  const line = String.fromCharCode(...file.subarray(0, SALT_LINE_BYTES));
  return /^[0-9a-f]{32}\n$/.test(line) ? file.subarray(SALT_LINE_BYTES) : undefined;
}
