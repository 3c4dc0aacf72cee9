// Git's binary patch: a zlib stream in base 85, which holds either a whole file or a delta.
// Base 85 is written here since git's alphabet and line form are its own.
import { sha1 } from "@noble/hashes/legacy.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { deflate, Z_FINISH, Z_STREAM_END, zlibInflate, zlibInflateInit, ZStream } from "pako";
import { utf8 } from "../../text/decode.ts";
import { type DeltaStep, readDelta } from "./delta.ts";
import { PATCH_LIMITS } from "./limits.ts";
import type { PatchLines } from "./lines.ts";

export const BINARY_HEADER = "GIT binary patch";

/** How to make a file of `size` bytes. A literal is one step, and needs no base. */
export interface BinaryHunk {
  readonly baseSize?: number;
  readonly size: number;
  readonly steps: readonly DeltaStep[];
}

export interface BinaryChange {
  readonly forward: BinaryHunk;
  /** The way back, for `git apply -R`. */
  readonly reverse?: BinaryHunk;
}

const DIGITS =
  "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
const VALUES = Int8Array.from(
  { length: 256 },
  (_, code) => DIGITS.indexOf(String.fromCharCode(code)),
);
/** A line starts with a letter for its count of bytes: `A` for 1, up to `z` for 52. */
const COUNTS = DIGITS.slice(10, 62);
const HUNK_HEADER = /^(literal|delta) (\d{1,15})$/;
const NO_BLOB = "0".repeat(40);

/** The id that git gives a file's content, or that of no file. */
export function blobId(bytes: Uint8Array | undefined): string {
  if (!bytes) return NO_BLOB;
  return bytesToHex(sha1.create().update(utf8(`blob ${bytes.length}\0`)).update(bytes).digest());
}

/**
 * A binary section from its `index` line on, to follow `diff --git` and any mode or rename headers.
 * `undefined` stands for no file. `mode` is for a file that keeps its mode.
 */
export function encodeBinary(
  before: Uint8Array | undefined,
  after: Uint8Array | undefined,
  mode?: string,
): string {
  const index = `index ${blobId(before)}..${blobId(after)}${mode ? ` ${mode}` : ""}`;
  // The way back is left out: git does without it, and it would publish the old content.
  return `${index}\n${BINARY_HEADER}\n${encodeLiteral(after ?? new Uint8Array())}`;
}

function encodeLiteral(bytes: Uint8Array): string {
  const packed = deflate(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < packed.length; start += COUNTS.length) {
    const part = packed.subarray(start, start + COUNTS.length);
    const digits = [COUNTS[part.length - 1]];
    for (let at = 0; at < part.length; at += 4) {
      let word = 0;
      for (let byte = 0; byte < 4; byte++) word = word * 256 + (part[at + byte] ?? 0);
      for (let unit = 85 ** 4; unit >= 1; unit /= 85) {
        digits.push(DIGITS[Math.floor(word / unit) % 85]);
      }
    }
    lines.push(digits.join(""));
  }
  return `${lines.join("\n")}\n\n`;
}

/** Reads from a `GIT binary patch` line to the end of its section. */
export function readBinary(lines: PatchLines): BinaryChange {
  lines.advance();
  const forward = readHunk(lines);
  return { forward, reverse: /^(literal|delta) /.test(lines.text()) ? readHunk(lines) : undefined };
}

function readHunk(lines: PatchLines): BinaryHunk {
  const line = lines.number;
  const damaged = (at = line): never =>
    lines.refuse(
      "malformed_patch",
      "the binary data is damaged; let `git diff --binary` write it",
      at,
    );
  const header = HUNK_HEADER.exec(lines.text()) ?? damaged();
  const count = (bytes: number): void => {
    if (
      bytes <= PATCH_LIMITS.binaryFileBytes && (lines.inflated += bytes) <= PATCH_LIMITS.binaryBytes
    ) return;
    const problem = `binary data may unpack to ${PATCH_LIMITS.binaryFileBytes} bytes a file, and ` +
      `${PATCH_LIMITS.binaryBytes} in all`;
    lines.refuse("patch_too_large", problem, line);
  };
  const size = Number(header[2]);
  count(size);
  lines.advance();

  let rows = 0;
  while (lines.text(rows) !== "") rows++;
  const packed = new Uint8Array(rows * COUNTS.length);
  let length = 0;
  for (; rows > 0; rows--, lines.advance()) {
    length += decodeLine(lines.text(), packed, length) ?? damaged(lines.number);
  }
  lines.advance();

  const bytes = inflate(packed.subarray(0, length), size) ?? damaged();
  if (header[1] === "literal") return { size, steps: [bytes] };
  const delta = readDelta(bytes, PATCH_LIMITS.deltaSteps - lines.deltaSteps) ?? damaged();
  if (delta === "too_long") {
    lines.refuse("patch_too_large", `its deltas have over ${PATCH_LIMITS.deltaSteps} steps`, line);
  }
  lines.deltaSteps += delta.steps.length;
  count(delta.size);
  return delta;
}

/** Writes a line's bytes into `into`, and gives their count, or `undefined` if it is damaged. */
function decodeLine(text: string, into: Uint8Array, offset: number): number | undefined {
  const count = COUNTS.indexOf(text[0]!) + 1;
  if (count === 0 || text.length !== 1 + 5 * Math.ceil(count / 4)) return undefined;
  for (let at = 1; at < text.length; at += 5) {
    let word = 0;
    for (let digit = at; digit < at + 5; digit++) {
      const value = VALUES[text.charCodeAt(digit)]!;
      if (value < 0) return undefined;
      word = word * 85 + value;
    }
    if (word > 0xffffffff) return undefined;
    for (let shift = 24; shift >= 0; shift -= 8) into[offset++] = word >>> shift;
  }
  return count;
}

/** The content of `packed`, if it is one whole stream of just `size` bytes. No more is unpacked. */
function inflate(packed: Uint8Array, size: number): Uint8Array | undefined {
  const stream = new ZStream();
  zlibInflateInit(stream);
  const output = new Uint8Array(size + 1);
  Object.assign(stream, { input: packed, avail_in: packed.length, output, avail_out: size + 1 });
  const isWhole = zlibInflate(stream, Z_FINISH) === Z_STREAM_END && stream.avail_in === 0;
  return isWhole && stream.next_out === size ? output.subarray(0, size) : undefined;
}

/** The file that `hunk` makes of `base`, or `undefined` if it is a delta from another file. */
export function applyBinary(hunk: BinaryHunk, base: Uint8Array): Uint8Array | undefined {
  if ((hunk.baseSize ?? base.length) !== base.length) return undefined;
  const bytes = new Uint8Array(hunk.size);
  let offset = 0;
  for (const step of hunk.steps) {
    bytes.set(
      step instanceof Uint8Array ? step : base.subarray(step.start, step.start + step.length),
      offset,
    );
    offset += step.length;
  }
  return bytes;
}
