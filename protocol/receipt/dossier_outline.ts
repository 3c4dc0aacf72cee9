import { utf8 } from "../text/decode.ts";
import { Flawed } from "./flaw.ts";

// A dossier may be longer than any string that JavaScript can make. Nearly all of it is the values
// under "files", so those are cut out in one pass, and only their places are kept.

const PIECE_BYTES = 4 * 2 ** 20;
/** Far above the events and digests of any mission that a hall accepts. */
const MOST_OUTLINE_BYTES = 256 * 2 ** 20;
/** A longer key is no digest, however it is escaped. */
const MOST_KEY_BYTES = 1024;
/** Of `BRACKETS`, the first two open and the last two close. */
const [QUOTE, BACKSLASH, COLON, COMMA, ...BRACKETS] = utf8('"\\:,{[}]');

/** Bytes, or as much of a `Blob` as is needed to read them a piece at a time. */
export type ByteSource = Uint8Array | {
  readonly size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
};

export interface Outline {
  /** The dossier, with an empty string for each file. It is JSON only if the dossier was. */
  readonly text: Uint8Array;
  /** Where each file's JSON string starts and ends, quotes included, by its key. */
  readonly ranges: ReadonlyMap<string, readonly [number, number]>;
}

export async function readRange(
  source: ByteSource,
  start: number,
  end: number,
): Promise<Uint8Array> {
  if (source instanceof Uint8Array) return source.subarray(start, end);
  return new Uint8Array(await source.slice(start, end).arrayBuffer());
}

export async function outlineOf(source: ByteSource): Promise<Outline> {
  const size = source instanceof Uint8Array ? source.length : source.size;
  const outliner = new Outliner();
  for (let start = 0; start < size; start += PIECE_BYTES) {
    outliner.take(await readRange(source, start, Math.min(start + PIECE_BYTES, size)), start);
  }
  return { text: outliner.text, ranges: outliner.ranges };
}

class Outliner {
  readonly ranges = new Map<string, [number, number]>();
  #kept = new Uint8Array(64 * 1024);
  #length = 0;
  #depth = 0;
  /** The key whose value is being read, at the top and one level in. */
  readonly #keys: (string | undefined)[] = [];
  /** Where the latest string starts in what is kept. */
  #stringAt = 0;
  #inString = false;
  #isEscaped = false;
  /** Where the file that is being cut out starts in the dossier. */
  #fileAt: number | undefined;

  get text(): Uint8Array {
    return this.#kept.subarray(0, this.#length);
  }

  take(piece: Uint8Array, offset: number): void {
    for (let at = 0; at < piece.length; at++) {
      if (this.#fileAt !== undefined && !this.#isEscaped) {
        while (at < piece.length - 1 && piece[at] !== QUOTE && piece[at] !== BACKSLASH) at++;
      }
      const byte = piece[at]!;
      if (!this.#inString) this.#betweenStrings(byte, offset + at);
      else if (this.#isEscaped || byte !== QUOTE) {
        this.#isEscaped = !this.#isEscaped && byte === BACKSLASH;
        if (this.#fileAt !== undefined) continue;
      } else {
        if (this.#fileAt !== undefined) {
          this.ranges.set(this.#keys[2]!, [this.#fileAt, offset + at + 1]);
        }
        [this.#inString, this.#fileAt] = [false, undefined];
      }
      this.#keep(byte);
    }
  }

  #betweenStrings(byte: number, position: number): void {
    const bracket = BRACKETS.indexOf(byte);
    if (bracket >= 0) this.#depth += bracket < 2 ? 1 : -1;
    if (byte === QUOTE) {
      [this.#inString, this.#stringAt] = [true, this.#length];
      const isFile = this.#depth === 2 && this.#keys[1] === "files" && this.#keys[2] !== undefined;
      if (isFile) this.#fileAt = position;
    } else if (this.#depth === 1 || this.#depth === 2) {
      if (byte === COLON) this.#keys[this.#depth] = this.#latestString();
      else if (byte === COMMA || bracket >= 0) this.#keys[this.#depth] = undefined;
    }
  }

  #latestString(): string | undefined {
    if (this.#length - this.#stringAt > MOST_KEY_BYTES) return undefined;
    try {
      return JSON.parse(
        new TextDecoder().decode(this.#kept.subarray(this.#stringAt, this.#length)),
      );
    } catch {
      // The whole is then no JSON either, and its parser says so.
      return undefined;
    }
  }

  #keep(byte: number): void {
    if (this.#length === MOST_OUTLINE_BYTES) {
      const message = `Besides its files, the dossier is over ${MOST_OUTLINE_BYTES / 2 ** 20} MiB.`;
      throw new Flawed("too_large", "dossier", message);
    }
    if (this.#length === this.#kept.length) {
      const larger = new Uint8Array(2 * this.#length);
      larger.set(this.#kept);
      this.#kept = larger;
    }
    this.#kept[this.#length++] = byte;
  }
}
