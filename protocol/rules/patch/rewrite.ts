// No diff is computed here. The lines that a patch keeps stay kept, so that a commit's size
// under `maxLines` does not grow, and a reader sees the change as its author made it.
import type { AppliedPatch, AppliedSection, PatchTree, WrittenFile } from "./changes.ts";
import { blobId, encodeBinary } from "./binary.ts";
import { type SignedLine, signedLines } from "./hunks.ts";
import { type ByteString, splitLines, toByteString } from "./lines.ts";
import type { Patch } from "./parse.ts";
import { LINK_MODE, type Section } from "./section.ts";
import { hunksOf, type SectionText, writeSection } from "./write_section.ts";

/** For each line of a file, its index in the tree's file that it came from, or -1 if it is new. */
type Lineage = readonly number[] | "binary";

/** `patch`, with git's headers on each section. Its hunks stay, as no tree says how to mend them. */
export function rewriteHeaders({ commits, lines, prose }: Patch): ByteString {
  const parts = prose.map((line) => ({ line, text: `${lines.at(line)}\n` }));
  for (const section of commits.flat()) {
    const { headers, line, end } = section;
    let index = headers?.has("index") ? `index ${headers.get("index")}\n` : "";
    if (section.binary) {
      for (let at = line + 1 + headers!.size; at < end; at++) index += `${lines.at(at)}\n`;
    }
    const hunks = section.hunks.filter(({ changedLines }) => changedLines > 0)
      .map((hunk) => ({ ...hunk, lines: signedLines(hunk).filter(({ text }) => text !== "") }));
    // Without the tree, a file that is filled is more likely absent than empty.
    const action = section.action === "fill" ? "create" : section.action;
    const modes = modeLines(action, modeOf(section), section.executable !== undefined);
    const oldMode = headers?.get("deleted file mode");
    const text = writeSection({
      ...section,
      action,
      modes: oldMode ? modeLines(action, oldMode) : modes,
      index,
      hunks,
    });
    parts.push({ line, text });
  }
  return parts.sort((a, b) => a.line - b.line).map(({ text }) => text).join("");
}

/** What `patch` did to `tree`, as its prose and then one commit with a section for each file. */
export async function rewriteChanges(
  { lines, prose }: Patch,
  { changes, steps }: AppliedPatch,
  tree: PatchTree,
): Promise<ByteString> {
  const lineages = lineagesOf(steps);
  const isVacated = (path: string): boolean => {
    const change = changes.get(path);
    return change !== undefined && (change.kind === "deleted" || change.origin !== path);
  };
  const renamed = new Set<string>();
  const written: ByteString[] = [];
  for (const [path, change] of changes) {
    if (change.kind === "deleted") continue;
    const { origin } = change;
    let action: SectionText["action"] = origin === undefined ? "create" : "edit";
    if (origin !== undefined && origin !== path) {
      action = isVacated(origin) && !renamed.has(origin) ? "rename" : "copy";
      if (action === "rename") renamed.add(origin);
    }
    const before = origin === undefined ? undefined : await tree.read(origin);
    const isModeSet = change.executable !== undefined && !change.link;
    written.push(writeSection({
      action,
      source: origin ?? path,
      path,
      modes: modeLines(action, modeOf(change), isModeSet),
      ...contentOf(before, change.bytes, lineages.get(change.bytes)!, change.link),
    }));
  }

  const binaries = new Set(
    steps.filter(({ section }) => section.binary).map(({ old }) => old.origin),
  );
  const deleted: ByteString[] = [];
  for (const path of changes.keys()) {
    if (!tree.has(path) || !isVacated(path) || renamed.has(path)) continue;
    const mode = modeOf({ link: tree.links?.has(path), executable: tree.executables?.has(path) });
    deleted.push(writeSection({
      action: "delete",
      source: path,
      path,
      modes: modeLines("delete", mode),
      ...contentOf(await tree.read(path), undefined, binaries.has(path) ? "binary" : []),
    }));
  }
  const message = prose.map((line) => `${lines.at(line).replace(/\r$/, "")}\n`);
  return [...message, ...deleted, ...written].join("");
}

function modeOf({ link, executable }: Pick<Section | WrittenFile, "link" | "executable">): string {
  return link ? LINK_MODE : executable ? "100755" : "100644";
}

function modeLines(action: SectionText["action"], mode: string, isSet = false): string[] {
  if (action === "create") return [`new file mode ${mode}`];
  if (action === "delete") return [`deleted file mode ${mode}`];
  if (!isSet || mode === LINK_MODE) return [];
  return [`old mode ${mode === "100755" ? "100644" : "100755"}`, `new mode ${mode}`];
}

function contentOf(
  before: Uint8Array | undefined,
  after: Uint8Array | undefined,
  lineage: Lineage,
  link?: true,
): Pick<SectionText, "index" | "hunks"> {
  const mode = link && before ? LINK_MODE : undefined;
  if (lineage === "binary") return { index: encodeBinary(before, after, mode), hunks: [] };
  const [old, fresh] = [linesOf(before), linesOf(after)];
  const lines: SignedLine[] = [];
  let [oldAt, newAt] = [0, 0];
  const changeUpTo = (oldEnd: number, newEnd: number): void => {
    while (oldAt < oldEnd) lines.push({ sign: "-", text: old[oldAt++]! });
    while (newAt < newEnd) lines.push({ sign: "+", text: fresh[newAt++]! });
  };
  lineage.forEach((from, at) => {
    if (from < oldAt || old[from] === undefined || old[from] !== fresh[at]) return;
    changeUpTo(from, at);
    lines.push({ sign: " ", text: old[from] });
    [oldAt, newAt] = [from + 1, at + 1];
  });
  changeUpTo(old.length, fresh.length);
  return {
    index: mode && `index ${blobId(before)}..${blobId(after)} ${mode}\n`,
    hunks: hunksOf(lines),
  };
}

/** The lineage of each step's result, by that result. */
function lineagesOf(steps: readonly AppliedSection[]): Map<Uint8Array, Lineage> {
  const lineages = new Map<Uint8Array, Lineage>();
  for (const { section, old, bytes, placed } of steps) {
    const before = lineages.get(old.bytes) ?? linesOf(old.bytes).map((_, index) => index);
    if (section.binary || before === "binary") {
      lineages.set(bytes, "binary");
      continue;
    }
    const after: number[] = [];
    let at = 0;
    for (const { hunk, lines } of placed) {
      while (at < lines) after.push(before[at++]!);
      for (const { sign } of signedLines(hunk)) {
        if (sign !== "-") after.push(sign === "+" ? -1 : before[at] ?? -1);
        if (sign !== "+") at++;
      }
    }
    lineages.set(bytes, after.concat(before.slice(at)));
  }
  return lineages;
}

function linesOf(bytes: Uint8Array | undefined): ByteString[] {
  return bytes ? splitLines(toByteString(bytes)) : [];
}
