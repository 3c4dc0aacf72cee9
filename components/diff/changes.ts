import { isNamedAsPatch, type Target } from "../../protocol/mission/patch_stack.ts";
import { type Hunk, signedLines } from "../../protocol/rules/patch/hunks.ts";
import { type ByteString, fromByteString, toByteString } from "../../protocol/rules/patch/lines.ts";
import { parsePatch } from "../../protocol/rules/patch/parse.ts";
import type { Section } from "../../protocol/rules/patch/section.ts";
import { decodeText } from "../../protocol/text/decode.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { RULES_VERSION } from "../../protocol/versions.ts";
import type { ChangedFile, Changes, Row } from "./model.ts";

// The `patch` rule's own parser reads the patch, so a reviewer sees what would be applied.

export const DIFF_LIMITS = {
  bytes: 1024 * 1024,
  /** A few bytes of a binary section can unpack to very many, and parsing unpacks them. */
  unpackedBytes: 4 * 1024 * 1024,
  lineChars: 1000,
  proseLines: 200,
} as const;

const ACTIONS: Readonly<Record<Section["action"], string | undefined>> = {
  create: "new",
  fill: "new",
  edit: undefined,
  delete: "deleted",
  rename: "renamed",
  copy: "copied",
};
const KINDS = { " ": "same", "+": "added", "-": "removed" } as const;

/** `target` is what the mission says that the file changes. */
export function isPatch(name: string, target: Target | undefined): boolean {
  return target !== undefined || isNamedAsPatch(name);
}

/** A patch as files and numbered lines, or `undefined` if it is too large or does not parse. */
export function changesOf(bytes: Uint8Array, target?: Target): Changes | undefined {
  if (bytes.length > DIFF_LIMITS.bytes || unpacksTo(bytes) > DIFF_LIMITS.unpackedBytes) return;
  const onlyFile = target?.kind === "file" ? target.name : undefined;
  const patch = parsePatch(bytes, onlyFile, RULES_VERSION);
  if (!patch.ok) return undefined;
  const { commits, lines, prose } = patch;
  const files = commits.flatMap((sections, index) =>
    sections.map((section) => ({
      ...fileOf(section, (number) => lines.at(number)),
      ...commits.length > 1 && { commit: index + 1 },
    }))
  );
  const said = prose.slice(0, DIFF_LIMITS.proseLines).map((at) => shown(lines.at(at), true));
  if (prose.length > said.length) said.push("… The rest is in the download.");
  return { files, prose: said.join("\n").trim() };
}

function unpacksTo(bytes: Uint8Array): number {
  return [...toByteString(bytes).matchAll(/^(?:literal|delta) (\d+)/gm)]
    .reduce((sum, [, size]) => sum + Number(size), 0);
}

function fileOf(section: Section, lineAt: (number: number) => ByteString): ChangedFile {
  const { action, path, source, binary, link, executable, hunks, line } = section;
  // A carriage return is worth showing only in a file where some lines have none.
  const isCrlf = hunks.every(({ before, after }) => !/(?<!\r)\n/.test(before + after));
  const rows = hunks.flatMap((hunk) => rowsOf(hunk, lineAt(hunk.line), isCrlf));
  const notes = [
    ACTIONS[action],
    binary && "binary",
    link && "link",
    executable ? "executable" : executable === false && action !== "create" && "not executable",
  ];
  return {
    at: line,
    path: visibleText(path),
    ...source !== path && { source: visibleText(source) },
    notes: notes.filter((note) => typeof note === "string"),
    added: rows.filter(({ kind }) => kind === "added").length,
    removed: rows.filter(({ kind }) => kind === "removed").length,
    rows,
  };
}

function rowsOf(hunk: Hunk, header: ByteString, isCrlf: boolean): Row[] {
  let [before, after] = [hunk.oldSkip, hunk.newSkip];
  return [
    { kind: "hunk", at: hunk.line, text: shown(header, true) },
    ...signedLines(hunk).map(({ sign, text, patchLine }): Row => ({
      kind: KINDS[sign],
      at: patchLine,
      ...sign !== "+" && { before: ++before },
      ...sign !== "-" && { after: ++after },
      text: shown(text.replace(/\n$/, ""), isCrlf),
      ...!text.endsWith("\n") && { unended: true },
    })),
  ];
}

function shown(line: ByteString, dropsReturn: boolean): string {
  const bare = dropsReturn ? line.replace(/\r$/, "") : line;
  // The space keeps a line's first bytes from being taken for a byte order mark.
  const text = /[\x80-\xff]/.test(bare) && !bare.includes("\0")
    ? decodeText(fromByteString(` ${bare}`))?.text.slice(1) ?? bare
    : bare;
  const more = text.length - DIFF_LIMITS.lineChars;
  const start = visibleText(text.slice(0, DIFF_LIMITS.lineChars).toWellFormed());
  return more > 0 ? `${start}… (${more} more in the download)` : start;
}
