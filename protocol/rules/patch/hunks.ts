import { type ByteString, type PatchLines, splitLines } from "./lines.ts";

export interface Hunk {
  /** The line of its `@@` header in the patch. */
  readonly line: number;
  /** How many lines come before it in the old file, and in the new, by its header. */
  readonly oldSkip: number;
  readonly newSkip: number;
  readonly oldCount: number;
  readonly newCount: number;
  /** The text that it replaces and the text that it leaves, line ends included. */
  readonly before: ByteString;
  readonly after: ByteString;
  /** Added plus removed lines. */
  readonly changedLines: number;
  /** The first character of each of its lines: a space, `-`, `+`, or `\` for "No newline". */
  readonly signs: string;
}

export interface SignedLine {
  readonly sign: " " | "-" | "+";
  /** With its line end, if the file has one there. */
  readonly text: ByteString;
}

/** A hunk's lines in order, each with its number in the patch. */
export function signedLines(hunk: Hunk): (SignedLine & { patchLine: number })[] {
  const [before, after] = [splitLines(hunk.before).values(), splitLines(hunk.after).values()];
  return [...hunk.signs].flatMap((sign, index) => {
    if (sign !== " " && sign !== "-" && sign !== "+") return [];
    if (sign === " ") before.next();
    const text = (sign === "-" ? before : after).next().value ?? "";
    return [{ sign, text, patchLine: hunk.line + 1 + index }];
  });
}

const HEADER = /^@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@/;
const RECOUNT = "correct the counts in its @@ line, or let `git diff` write the patch";

/** Reads the hunks of one file. `crlf` says that the patch itself was saved with CRLF line ends. */
export function readHunks(lines: PatchLines, crlf: boolean): Hunk[] {
  const hunks: Hunk[] = [];
  do hunks.push(readHunk(lines, crlf)); while (lines.text().startsWith("@@"));

  // Other tools drop the lines that a miscounted hunk leaves over, and so apply half a change.
  while (lines.raw() !== undefined && /^( |$)/.test(lines.text())) lines.advance();
  const mailSignature = lines.text() === "-- ";
  if (/^[-+]/.test(lines.text()) && !mailSignature && !atFileNames(lines)) {
    const header = hunks.at(-1)!.line;
    lines.refuse("malformed_patch", `the hunk at line ${header} ends before this line; ${RECOUNT}`);
  }
  return hunks;
}

/** Whether the cursor is at a `---` line that a `+++` line follows. */
export function atFileNames(lines: PatchLines): boolean {
  return lines.text().startsWith("--- ") && lines.text(1).startsWith("+++ ");
}

function readHunk(lines: PatchLines, crlf: boolean): Hunk {
  const line = lines.number;
  const header = HEADER.exec(lines.text()) ??
    lines.refuse("malformed_patch", 'expected a hunk header such as "@@ -12,7 +12,8 @@"');
  lines.advance();
  const oldCount = Number(header[2] ?? 1);
  const newCount = Number(header[4] ?? 1);
  const before: ByteString[] = [];
  const after: ByteString[] = [];
  let changedLines = 0;
  const signs: string[] = [];

  while (before.length < oldCount || after.length < newCount) {
    const raw = lines.raw();
    // Editors and mailers strip the lone space of an empty context line.
    const bare = raw === "" || raw === "\r";
    const sign = bare ? " " : raw?.[0];
    const sides = sign === " " ? [before, after] : sign === "-" ? [before] : [after];
    const full = (sign !== "+" && before.length === oldCount) ||
      (sign !== "-" && after.length === newCount);
    if (raw === undefined || !" -+".includes(sign!) || full) {
      lines.refuse(
        "malformed_patch",
        `the hunk at line ${line} promises ${oldCount} old and ${newCount} new lines, and has ` +
          `${before.length} and ${after.length} up to here; ${RECOUNT}`,
      );
    }
    const last = lines.text(1).startsWith("\\");
    const content = (last && crlf ? lines.text() : raw).slice(bare ? 0 : 1);
    for (const side of sides) {
      side.push(last ? content : `${content}\n`);
      if (last && side.length < (side === before ? oldCount : newCount)) {
        lines.refuse("malformed_patch", "this line is marked as a file's last, but more follow");
      }
    }
    if (sign !== " ") changedLines++;
    signs.push(last ? `${sign}\\` : sign!);
    lines.advance();
    if (last) lines.advance();
  }

  return {
    line,
    oldSkip: linesBefore(Number(header[1]), oldCount),
    newSkip: linesBefore(Number(header[3]), newCount),
    oldCount,
    newCount,
    before: before.join(""),
    after: after.join(""),
    changedLines,
    signs: signs.join(""),
  };
}

/** An empty range is numbered by the line before it, and any other by its own first line. */
function linesBefore(start: number, count: number): number {
  return count === 0 ? start : Math.max(0, start - 1);
}
