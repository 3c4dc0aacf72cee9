import { createHash } from "node:crypto";
import { basename } from "node:path/posix";
import { byteText, type DiffFile, isBinary } from "./diff_file.ts";
import type { StepBudget } from "./write_hunks.ts";

export interface Rename {
  readonly from: DiffFile;
  readonly to: DiffFile;
  /** In percent. It is 100 only for the same bytes. */
  readonly similarity: number;
}

/** Git's two thresholds: for any pair, and for taking a namesake without looking further. */
const SIMILAR = 50;
const SIMILAR_NAMESAKE = 75;
/** Cutting this many bytes into pieces costs about as much as looking one piece up. */
const BYTES_A_STEP = 4;
const CANDIDATES_A_FILE = 4;

/**
 * Pairs deleted files with added ones, each at most once. Files with the same bytes are always
 * paired. Text files that are at least half the same are paired while `budget` lasts.
 */
export function findRenames(
  deleted: readonly DiffFile[],
  added: readonly DiffFile[],
  budget: StepBudget,
): Rename[] {
  if (deleted.length === 0 || added.length === 0) return [];
  const renames: Rename[] = [];
  const paired = new Set<DiffFile>();
  const pair = (rename: Rename): void => {
    if (paired.has(rename.from) || paired.has(rename.to)) return;
    paired.add(rename.from).add(rename.to);
    renames.push(rename);
  };
  const free = (files: readonly DiffFile[]): DiffFile[] =>
    files.filter((file) => !paired.has(file));
  const freeTexts = (files: readonly DiffFile[]): DiffFile[] =>
    free(files).filter((file) => !file.link && !isBinary(file));

  const pairTwins = (key: (file: DiffFile) => string): void => {
    const sources = Map.groupBy(free(deleted).reverse(), key);
    for (const to of free(added)) {
      const from = sources.get(key(to))?.pop();
      if (from) pair({ from, to, similarity: 100 });
    }
  };
  pairTwins((file) => `${contentKey(file)} ${basename(file.path)}`);
  pairTwins(contentKey);

  const measure = similarityWithin(budget);
  const namesakes = Map.groupBy(freeTexts(deleted), ({ path }) => basename(path));
  for (const [name, targets] of Map.groupBy(freeTexts(added), ({ path }) => basename(path))) {
    const sources = namesakes.get(name);
    if (sources?.length !== 1 || targets.length !== 1) continue;
    const rename = measure(sources[0]!, targets[0]!);
    if (rename.similarity >= SIMILAR_NAMESAKE) pair(rename);
  }

  const candidates: Rename[] = [];
  const sources = freeTexts(deleted);
  for (const to of freeTexts(added)) {
    if (budget.steps <= 0) break;
    const likely = sources.map((from) => measure(from, to))
      .filter(({ similarity }) => similarity >= SIMILAR);
    candidates.push(...likely.sort(bySimilarity).slice(0, CANDIDATES_A_FILE));
  }
  candidates.sort(bySimilarity).forEach(pair);
  return renames;
}

function bySimilarity(a: Rename, b: Rename): number {
  return b.similarity - a.similarity;
}

function contentKey({ bytes, link }: DiffFile): string {
  return `${link ? "link" : "file"} ${createHash("sha256").update(bytes).digest("base64")}`;
}

/** Measures the share of the larger file's bytes that both have. Past the budget, it is 0. */
function similarityWithin(budget: StepBudget): (from: DiffFile, to: DiffFile) => Rename {
  const known = new Map<DiffFile, Map<string, number>>();
  const piecesOf = (file: DiffFile): Map<string, number> => {
    let pieces = known.get(file);
    if (pieces) return pieces;
    known.set(file, pieces = new Map());
    if ((budget.steps -= file.bytes.length / BYTES_A_STEP) <= 0) return pieces;
    for (const [piece] of byteText(file.bytes).matchAll(/[^\n]{0,63}[^]/g)) {
      pieces.set(piece, (pieces.get(piece) ?? 0) + piece.length);
    }
    return pieces;
  };
  return (from, to) => {
    const sizes = [from.bytes.length, to.bytes.length];
    const larger = Math.max(...sizes);
    if (budget.steps-- <= 0 || 100 * Math.min(...sizes) < SIMILAR * larger) {
      return { from, to, similarity: 0 };
    }
    const [old, fresh] = [piecesOf(from), piecesOf(to)];
    budget.steps -= old.size;
    let shared = 0;
    for (const [piece, size] of old) shared += Math.min(size, fresh.get(piece) ?? 0);
    return { from, to, similarity: Math.min(99, Math.floor(100 * shared / larger)) };
  };
}
