import { PATCH_LIMITS } from "./limits.ts";
import { type PatchCode, Refused } from "./refusal.ts";

/** Bytes held one to a character, so that a patch to a file in any encoding applies exactly. */
export type ByteString = string;

const CHUNK_BYTES = 8192;

export function toByteString(bytes: Uint8Array): ByteString {
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK_BYTES));
  }
  return text;
}

export function fromByteString(text: ByteString): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** A cursor over the lines of a patch. */
export class PatchLines {
  readonly #lines: readonly ByteString[];
  #index = 0;

  constructor(text: ByteString) {
    const lines = text.split("\n", PATCH_LIMITS.lines + 2);
    if (lines.at(-1) === "") lines.pop();
    if (lines.length > PATCH_LIMITS.lines) {
      throw new Refused("patch_too_large", `The patch has over ${PATCH_LIMITS.lines} lines.`);
    }
    this.#lines = lines;
  }

  /** The current line's number, from 1. */
  get number(): number {
    return this.#index + 1;
  }

  /** A line as written, with its carriage return if it has one; `undefined` past the end. */
  raw(ahead = 0): ByteString | undefined {
    return this.#lines[this.#index + ahead];
  }

  /** A line without its carriage return; empty past the end. */
  text(ahead = 0): ByteString {
    const line = this.raw(ahead) ?? "";
    return line.endsWith("\r") ? line.slice(0, -1) : line;
  }

  advance(): void {
    this.#index++;
  }

  /** Consumes a header line, and gives what follows its `label`. */
  takeHeader(label: string): ByteString {
    const text = this.text();
    if (text.length > PATCH_LIMITS.headerBytes) {
      this.refuse("patch_too_large", `a header is over ${PATCH_LIMITS.headerBytes} bytes long`);
    }
    this.advance();
    return text.slice(label.length);
  }

  refuse(code: PatchCode, problem: string, line: number = this.number): never {
    throw new Refused(code, `Line ${line} of the patch: ${problem}.`, { line });
  }
}
