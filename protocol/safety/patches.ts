import { groupBy } from "../group_by.ts";
import { additionsOf } from "../rules/patch/additions.ts";
import { fromByteString, joinBytes, splitLines, toByteString } from "../rules/patch/lines.ts";
import type { ScanMode } from "./mode.ts";
import { type Hit, type HitKind, scanFile, scanText } from "./scan.ts";

/** A hit on a line of a patch, with the file that the line belongs to if it has one. */
export interface PatchHit extends Hit {
  readonly path?: string;
}

interface Line {
  readonly patchLine: number;
  readonly bytes: Uint8Array;
}

const LINE_FEED = Uint8Array.of(10);
const PERSONAL: readonly HitKind[] = ["email", "phone", "personal_id"];

/**
 * The hits in a patch, or `undefined` if `bytes` are not one. Context and removed lines repeat the
 * target, so only secrets count there: the target may be a private repository, which no hall has
 * seen. Everything else counts in full, and every line is read in one way or the other.
 */
export function scanPatch(bytes: Uint8Array, mode: ScanMode): PatchHit[] | undefined {
  const additions = additionsOf(bytes);
  if (!additions) return undefined;
  const { lines, kept, hunkHeaders, binaries, paths } = additions;
  const written = splitLines(toByteString(bytes)).map((text, index) => (
    { patchLine: index + 1, bytes: fromByteString(text.replace(/\n$/, "")) }
  ));
  const inHunks = [...lines, ...kept].sort((a, b) => a.patchLine - b.patchLine);
  const placed = new Set([...inHunks, ...hunkHeaders].map(({ patchLine }) => patchLine));
  const headers = hunkHeaders.map((header) => ({ ...written[header.patchLine - 1]!, ...header }));
  const hits = [
    ...scanByPath(lines, mode),
    ...scanByPath(inHunks, "secrets"),
    // Git repeats a line of the target at the end of a hunk's header.
    ...scanByPath(headers, mode).filter(({ kind }) => !PERSONAL.includes(kind)),
    ...scanLines(written.filter(({ patchLine }) => !placed.has(patchLine)), mode),
    ...binaries.flatMap(({ path, patchLine, bytes }) =>
      scanFile(path, bytes, mode).map((hit) => ({ ...hit, path, line: patchLine }))
    ),
    // A header may spell a name in escapes, which the scan of its line does not see through.
    ...scanText(paths.filter((path) => /[^ -~]/.test(path)).join("\n"), mode)
      .map((hit) => ({ ...hit, line: 1 })),
  ];
  const distinct = new Map(hits.map((hit) => [`${hit.line} ${hit.kind} ${hit.what}`, hit]));
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

function scanByPath(lines: readonly (Line & { path: string })[], mode: ScanMode): PatchHit[] {
  return [...groupBy(lines, ({ path }) => path)].flatMap(([path, own]) =>
    scanLines(own, mode).map((hit) => ({ ...hit, path }))
  );
}

/** Scans `lines` as one file, so that a key that spans several is seen. */
function scanLines(lines: readonly Line[], mode: ScanMode): Hit[] {
  return scanFile("", joinBytes(lines.flatMap(({ bytes }) => [bytes, LINE_FEED])), mode)
    .map((hit) => ({ ...hit, line: (lines[hit.line - 1] ?? lines.at(-1)!).patchLine }));
}
