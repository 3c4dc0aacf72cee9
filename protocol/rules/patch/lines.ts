import type { RulesVersion } from "../../versions.ts";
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

export function joinBytes(pieces: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0));
  let offset = 0;
  for (const piece of pieces) {
    joined.set(piece, offset);
    offset += piece.length;
  }
  return joined;
}

export function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** The lines of `text`, each with its line end if it has one. */
export function splitLines(text: ByteString): ByteString[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** What a reason adds when version 1 refuses what version 2 takes. */
export const NEEDS_VERSION_2 = "for that, the mission needs `rulesVersion: 2`";

/** A cursor over the lines of a patch. */
export class PatchLines {
  readonly #lines: readonly ByteString[];
  #index = 0;

  /** What the binary sections so far have unpacked to. */
  inflated = 0;
  deltaSteps = 0;
  /** Whether the last line has its newline. */
  readonly terminated: boolean;

  constructor(text: ByteString, readonly version: RulesVersion) {
    const lines = text.split("\n", PATCH_LIMITS.lines + 2);
    this.terminated = lines.at(-1) === "";
    if (this.terminated) lines.pop();
    if (lines.length > PATCH_LIMITS.lines) {
      throw new Refused("patch_too_large", `The patch has over ${PATCH_LIMITS.lines} lines.`);
    }
    this.#lines = lines;
  }

  get count(): number {
    return this.#lines.length;
  }

  /** The current line's number, from 1. */
  get number(): number {
    return this.#index + 1;
  }

  /** The line of that number, as written; empty past the end. */
  at(number: number): ByteString {
    return this.#lines[number - 1] ?? "";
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
