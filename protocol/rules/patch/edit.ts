import { decodeText } from "../../text/decode.ts";
import { ENCODING_NAMES } from "../../text/encoding_notice.ts";
import { RULE_LIMITS } from "../limits.ts";
import { type Details, quoted } from "../reasons.ts";
import { applyBinary, type BinaryChange, blobId } from "./binary.ts";
import type { Hunk } from "./hunks.ts";
import { PATCH_LIMITS } from "./limits.ts";
import { type ByteString, fromByteString, joinBytes, sameBytes } from "./lines.ts";
import { Refused } from "./refusal.ts";
import type { Section } from "./section.ts";

const NEWLINE = 0x0a;
const SHOWN_BYTES = RULE_LIMITS.shownChars;

/** Counts the bytes that applying a whole patch goes through. */
export class Work {
  #bytes = 0;

  spend(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes <= PATCH_LIMITS.workBytes) return;
    throw new Refused(
      "patch_too_large",
      `Applying the patch goes through over ${PATCH_LIMITS.workBytes} bytes. ` +
        "Squash its commits, and let `git diff` number its hunks.",
    );
  }
}

/** The start of a line: how many lines, and how many bytes, come before it. */
export interface Position {
  readonly lines: number;
  readonly offset: number;
}

/** A hunk with the file's own line ends, and where in the old file it went. */
export interface PlacedHunk extends Position {
  readonly hunk: Hunk;
}

export interface Edited {
  readonly bytes: Uint8Array;
  readonly placed: readonly PlacedHunk[];
}

/** `file` with the section's hunks applied, byte for byte. Throws `Refused` if one does not fit. */
export function editFile(file: Uint8Array, section: Section, work: Work): Edited {
  work.spend(file.length);
  if (section.binary) return { bytes: editBinary(file, section, section.binary, work), placed: [] };
  const placed: PlacedHunk[] = [];
  // A patch saved with CRLF hides its files' own line ends: the file that is there decides.
  const lineFeeds = section.crlf && file[file.indexOf(NEWLINE) - 1] !== 0x0d;
  const pieces: Uint8Array[] = [];
  let done: Position = { lines: 0, offset: 0 };
  let growth = 0;
  let ended = false;
  for (const written of section.hunks) {
    const hunk = lineFeeds ? withLineFeeds(written) : written;
    const stated = seek(file, done, hunk.oldSkip, work);
    // Git finds a hunk by its new number and `patch` by its old, so only both together are trusted.
    const trusted = stated && (hunk.newSkip === hunk.oldSkip + growth || hunk.before === "");
    const start = trusted && fits(file, stated.offset, hunk, work)
      ? stated
      : onlyFit(file, done, hunk, section, work) ?? misfit(file, stated, hunk, section, work);
    if (ended) refuse(hunk, section, "an earlier hunk has ended the file without a newline");
    placed.push({ ...start, hunk });
    ended = isUnterminated(hunk.after);
    pieces.push(file.subarray(done.offset, start.offset), fromByteString(hunk.after));
    done = { lines: start.lines + hunk.oldCount, offset: start.offset + hunk.before.length };
    growth += hunk.newCount - hunk.oldCount;
  }
  pieces.push(file.subarray(done.offset));
  return { bytes: joinBytes(pieces), placed };
}

function editBinary(
  file: Uint8Array,
  { action, headers, line, source }: Section,
  { forward, reverse }: BinaryChange,
  work: Work,
): Uint8Array {
  const refuse = (problem: string): never => {
    const message = `The binary section at line ${line} of the patch does not fit ${source}: ` +
      `${problem}. Write it again with \`git diff --binary\`.`;
    throw new Refused("does_not_apply", message, { file: source });
  };
  work.spend(forward.size + (reverse?.size ?? 0));
  const [oldId = "", newId = ""] = headers?.get("index")?.split(/\.\.| /) ?? [];
  const isFromFile = blobId(action === "create" ? undefined : file).startsWith(oldId);
  const bytes = isFromFile && applyBinary(forward, file) ||
    refuse("it was made from other content");
  if (!blobId(action === "delete" ? undefined : bytes).startsWith(newId)) {
    refuse('its result is not the one that its "index" line names');
  }
  // Git reads the way back only for `-R`, so anything at all could travel in it.
  const restored = reverse ? applyBinary(reverse, bytes) : file;
  if (!restored || !sameBytes(restored, file)) refuse("its second part does not undo its first");
  return bytes;
}

function withLineFeeds(hunk: Hunk): Hunk {
  const [before, after] = [hunk.before, hunk.after].map((text) => text.replaceAll("\r\n", "\n"));
  return { ...hunk, before: before!, after: after! };
}

export function seek(
  file: Uint8Array,
  from: Position,
  lines: number,
  work: Work,
): Position | undefined {
  let { lines: passed, offset } = from;
  while (passed < lines && offset < file.length) if (file[offset++] === NEWLINE) passed++;
  work.spend(offset - from.offset);
  return passed === lines ? { lines, offset } : undefined;
}

function sharedBytes(file: Uint8Array, offset: number, text: ByteString, work: Work): number {
  let count = 0;
  while (count < text.length && file[offset + count] === text.charCodeAt(count)) count++;
  work.spend(count + 1);
  return count;
}

export function fits(file: Uint8Array, offset: number, hunk: Hunk, work: Work): boolean {
  if (sharedBytes(file, offset, hunk.before, work) < hunk.before.length) return false;
  const endsFile = isUnterminated(hunk.before) || isUnterminated(hunk.after);
  return !endsFile || offset + hunk.before.length === file.length;
}

export function isUnterminated(text: ByteString): boolean {
  return text !== "" && !text.endsWith("\n");
}

/** Where a misnumbered hunk goes. With one place only, no other tool can choose another. */
function onlyFit(
  file: Uint8Array,
  from: Position,
  hunk: Hunk,
  section: Section,
  work: Work,
): Position | undefined {
  if (hunk.before === "") return undefined;
  let found: Position | undefined;
  for (let at: Position | undefined = from; at; at = seek(file, at, at.lines + 1, work)) {
    if (!fits(file, at.offset, hunk, work)) continue;
    if (found) {
      const places = `it fits at line ${found.lines + 1} and at line ${at.lines + 1}`;
      refuse(hunk, section, `its line numbers are off, and ${places}; correct its @@ line`);
    }
    found = at;
  }
  return found;
}

function misfit(
  file: Uint8Array,
  stated: Position | undefined,
  hunk: Hunk,
  section: Section,
  work: Work,
): never {
  if (!stated) {
    const problem = `line ${hunk.oldSkip + 1} is past the file's end, or inside an earlier hunk`;
    refuse(hunk, section, problem);
  }
  const shared = sharedBytes(file, stated.offset, hunk.before, work);
  const agreed = hunk.before.slice(0, shared);
  if (shared === hunk.before.length) {
    refuse(hunk, section, 'it says "No newline at end of file" where the file goes on');
  }
  const lineStart = agreed.lastIndexOf("\n") + 1;
  // In a long line, show the part that differs.
  const start = Math.max(lineStart, shared - SHOWN_BYTES / 2);
  const line = stated.lines + agreed.split("\n").length;
  const expected = showLine(fromByteString(hunk.before.slice(start, start + SHOWN_BYTES)));
  const found = showLine(file.subarray(stated.offset + start).subarray(0, SHOWN_BYTES));
  const lineEnds = expected.replace("\\r", "") === found.replace("\\r", "");
  const problem = `it expects ${expected} at line ${line}, where the file has ${found}` +
    (lineEnds ? "; keep the file's own line ends" : "");
  refuse(hunk, section, problem, { line, expected, found });
}

function showLine(bytes: Uint8Array): string {
  if (bytes.length === 0) return "ended";
  const line = decodeText(bytes.subarray(0, bytes.indexOf(NEWLINE) + 1 || bytes.length));
  if (line === undefined) return "binary data";
  // Two lines that differ only in their encoding would otherwise be shown alike.
  const encoding = line.encoding === "utf-8"
    ? ""
    : ` (${ENCODING_NAMES[line.encoding]}, not UTF-8)`;
  return quoted(line.text) + encoding;
}

function refuse(hunk: Hunk, section: Section, problem: string, detail: Details = {}): never {
  throw new Refused(
    "does_not_apply",
    `The hunk at line ${hunk.line} of the patch does not fit ${section.source}: ${problem}.`,
    { file: section.source, ...detail },
  );
}
