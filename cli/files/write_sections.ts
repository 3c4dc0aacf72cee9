import { Buffer } from "node:buffer";
import { blobId, encodeBinary } from "../../protocol/rules/patch/binary.ts";
import { byteText, type DiffFile, hasSameBytes, isBinary, modeOf } from "./diff_file.ts";
import { hunks, type StepBudget } from "./write_hunks.ts";

/** What became of one file. At least one side is there. */
export interface FileChange {
  readonly from?: DiffFile;
  readonly to?: DiffFile;
  /** For a rename, in percent. */
  readonly similarity?: number;
}

/** One file's part of a patch, as `git diff` writes it, with one character for each byte. */
export function sectionOf({ from, to, similarity }: FileChange, budget: StepBudget): string {
  if (from && to && from.link !== to.link) {
    return sectionOf({ from }, budget) + sectionOf({ to }, budget);
  }
  const [oldPath, newPath] = [(from ?? to)!.path, (to ?? from)!.path];
  const [a, b] = [quoted(`a/${oldPath}`), quoted(`b/${newPath}`)];
  const lines = [`diff --git ${a} ${b}`];
  if (to && !from) lines.push(`new file mode ${modeOf(to)}`);
  if (from && !to) lines.push(`deleted file mode ${modeOf(from)}`);
  if (from && to && modeOf(from) !== modeOf(to)) {
    lines.push(`old mode ${modeOf(from)}`, `new mode ${modeOf(to)}`);
  }
  if (oldPath !== newPath) {
    lines.push(
      `similarity index ${similarity}%`,
      `rename from ${quoted(oldPath)}`,
      `rename to ${quoted(newPath)}`,
    );
  }
  if (hasSameBytes(from, to)) return `${lines.join("\n")}\n`;
  if (isBinary(from) || isBinary(to)) {
    const keptMode = from && to && modeOf(from) === modeOf(to) ? modeOf(to) : undefined;
    return `${lines.join("\n")}\n${encodeBinary(from?.bytes, to?.bytes, keptMode)}`;
  }
  // Nothing else in the section would say that it is about a link.
  if (from?.link && to) {
    lines.push(`index ${blobId(from.bytes)}..${blobId(to.bytes)} ${modeOf(to)}`);
  }
  const body = hunks(byteText(from?.bytes), byteText(to?.bytes), budget);
  if (body !== "") {
    lines.push(`--- ${from ? ended(a) : "/dev/null"}`, `+++ ${to ? ended(b) : "/dev/null"}`);
  }
  return `${lines.join("\n")}\n${body}`;
}

/** Git ends a name that has a space with a tab, so that readers can tell where it stops. */
function ended(name: string): string {
  return name.includes(" ") ? `${name}\t` : name;
}

/** Git's quoting: as a C string, where a name has anything but plain ASCII. */
function quoted(name: string): string {
  const escaped = byteText(Buffer.from(name)).replace(/["\\]/g, "\\$&")
    .replace(/[^ -~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return escaped === name ? name : `"${escaped}"`;
}
