import { RULES_VERSION } from "../../versions.ts";
import { signedLines } from "./hunks.ts";
import { fromByteString, joinBytes } from "./lines.ts";
import { parsePatch } from "./parse.ts";

export interface AddedLine {
  readonly path: string;
  /** Its number in the patched file, by its hunk's header, and in the patch. Both from 1. */
  readonly line: number;
  readonly patchLine: number;
  /** In the file's own encoding, without the `+` and the line feed. */
  readonly bytes: Uint8Array;
}

/** All that a patch says and its target did not. */
export interface Additions {
  /** Added lines, in the patch's order. A link's new target is one. */
  readonly lines: readonly AddedLine[];
  /** What it repeats of the target: context and removed lines, and where its `@@` lines are. */
  readonly kept: readonly Omit<AddedLine, "line">[];
  readonly hunkHeaders: readonly Pick<AddedLine, "path" | "patchLine">[];
  /** The names of new, renamed and copied files. */
  readonly paths: readonly string[];
  /** Inflated content: a whole file, or the new bytes of a delta, joined. */
  readonly binaries: readonly { path: string; patchLine: number; bytes: Uint8Array }[];
  /** Lines outside every file's section, such as a commit message. */
  readonly prose: readonly { patchLine: number; bytes: Uint8Array }[];
}

/** What a patch of any rules version adds, or `undefined` if `bytes` are not read as a patch. */
export function additionsOf(bytes: Uint8Array): Additions | undefined {
  const patch = parsePatch(bytes, undefined, RULES_VERSION);
  if (!patch.ok) return undefined;
  const sections = patch.commits.flat();
  const lines: AddedLine[] = [];
  const kept: Omit<AddedLine, "line">[] = [];
  for (const { path, hunks } of sections) {
    for (const hunk of hunks) {
      let line = hunk.newSkip;
      for (const { sign, text, patchLine } of signedLines(hunk)) {
        if (sign !== "-") line++;
        const bytes = fromByteString(text.replace(/\n$/, ""));
        if (sign === "+") lines.push({ path, line, patchLine, bytes });
        else kept.push({ path, patchLine, bytes });
      }
    }
  }
  const named = sections.filter(({ action }) => action !== "edit" && action !== "delete");
  return {
    lines,
    kept,
    hunkHeaders: sections.flatMap(({ path, hunks }) =>
      hunks.map(({ line }) => ({ path, patchLine: line }))
    ),
    paths: [...new Set(named.map(({ path }) => path))],
    binaries: sections.flatMap(({ path, line, binary }) => {
      const parts = binary?.forward.steps.filter((step) => step instanceof Uint8Array);
      return parts ? [{ path, patchLine: line, bytes: joinBytes(parts) }] : [];
    }),
    prose: patch.prose.map((line) => ({
      patchLine: line,
      bytes: fromByteString(patch.lines.at(line)),
    })),
  };
}
