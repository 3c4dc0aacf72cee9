import { utf8 } from "../../text/decode.ts";
import type { SignedLine } from "./hunks.ts";
import { type ByteString, toByteString } from "./lines.ts";
import { NO_FILE } from "./names.ts";
import { GIT_HEADER, type Section } from "./section.ts";

const CONTEXT_LINES = 3;

/** A hunk's lines, and how many come before it in the old file and in the new. */
export interface HunkText {
  readonly oldSkip: number;
  readonly newSkip: number;
  readonly lines: readonly SignedLine[];
}

export interface SectionText extends Pick<Section, "source" | "path"> {
  readonly action: Exclude<Section["action"], "fill">;
  /** The lines about modes and content, which follow `diff --git`. */
  readonly modes: readonly string[];
  /** Hunks, or binary data, and any `index` line before them. */
  readonly index?: ByteString;
  readonly hunks: readonly HunkText[];
}

/** One file's section as git writes it, or nothing if it would say nothing. */
export function writeSection(
  { action, source, path, modes, index = "", hunks }: SectionText,
): ByteString {
  const isMove = action === "rename" || action === "copy";
  const moves = isMove ? [`${action} from ${quote(source)}`, `${action} to ${quote(path)}`] : [];
  const isBinary = index.split("\n", 3).length > 2;
  if (modes.length + moves.length + hunks.length === 0 && !isBinary) return "";
  const [oldName, newName] = [quote(`a/${source}`), quote(`b/${path}`)];
  const ended = (name: string): string => name.includes(" ") ? `${name}\t` : name;
  const names = `--- ${action === "create" ? NO_FILE : ended(oldName)}\n` +
    `+++ ${action === "delete" ? NO_FILE : ended(newName)}\n`;
  return [`${GIT_HEADER}${oldName} ${newName}`, ...modes, ...moves, index].join("\n") +
    (hunks.length > 0 ? names + hunks.map(writeHunk).join("") : "");
}

/** The hunks of a file whose every line is given, each with git's three lines of context. */
export function hunksOf(lines: readonly SignedLine[]): HunkText[] {
  const shown = new Uint8Array(lines.length);
  lines.forEach(({ sign }, at) => {
    if (sign !== " ") shown.fill(1, Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1);
  });
  const hunks: (HunkText & { lines: SignedLine[] })[] = [];
  let [oldSkip, newSkip] = [0, 0];
  lines.forEach((line, at) => {
    if (shown[at] && !shown[at - 1]) hunks.push({ oldSkip, newSkip, lines: [] });
    if (shown[at]) hunks.at(-1)!.lines.push(line);
    if (line.sign !== "+") oldSkip++;
    if (line.sign !== "-") newSkip++;
  });
  return hunks;
}

function writeHunk({ oldSkip, newSkip, lines }: HunkText): ByteString {
  const range = (skip: number, without: string): string => {
    const count = lines.filter(({ sign }) => sign !== without).length;
    return count === 1 ? `${skip + 1}` : `${count === 0 ? skip : skip + 1},${count}`;
  };
  const body = lines.map(({ sign, text }) =>
    sign + (text.endsWith("\n") ? text : `${text}\n\\ No newline at end of file\n`)
  );
  return `@@ -${range(oldSkip, "+")} +${range(newSkip, "-")} @@\n${body.join("")}`;
}

/** A path holds no backslash or control character, and git reads bytes past ASCII as they are. */
function quote(path: string): ByteString {
  return toByteString(utf8(path.includes('"') ? `"${path.replaceAll('"', '\\"')}"` : path));
}
