import { RULES_VERSION } from "../../versions.ts";
import { parsePatch } from "../patch/parse.ts";
import { beatsUnpatched, type Score } from "./score.ts";

/** An accepted entry of a contest. */
export interface ContestEntry {
  readonly score?: Score;
  /** Its patch's added and removed lines. */
  readonly lines: number;
  readonly bytes: number;
}

/** The size of an accepted patch of a folder, as a contest counts it. */
export function patchSizeOf(patch: Uint8Array): Omit<ContestEntry, "score"> {
  const parsed = parsePatch(patch, undefined, RULES_VERSION);
  if (!parsed.ok) throw new Error("Cannot size a patch that does not parse");
  return { lines: parsed.changedLines, bytes: patch.length };
}

/**
 * With scores, the lowest median among those that beat the unpatched tree, or else nobody. Without
 * them, and in a tie, the smallest patch, and then the first.
 */
export function winnerOf<Entry extends ContestEntry>(entries: readonly Entry[]): Entry | undefined {
  const isScored = entries.some(({ score }) => score);
  return entries.filter(({ score }) => !isScored || (score && beatsUnpatched(score))).sort((a, b) =>
    (a.score?.median ?? 0) - (b.score?.median ?? 0) || a.lines - b.lines || a.bytes - b.bytes
  )[0];
}
