import { diffArrays } from "diff";
import type { Row } from "./model.ts";

const LONGEST_CHARS = 300;
const MOST_EDITS = 24;
const WORD = /[\p{L}\p{N}_]+|\s+|./gsu;

export interface Piece {
  readonly text: string;
  readonly isChanged: boolean;
}

/**
 * By `at`, the lines that replace one another, each cut into what changed and what did not. Lines
 * are paired in order, and two that have little in common are left whole.
 */
export function changedWordsOf(rows: readonly Row[]): Map<number, Piece[]> {
  const pieces = new Map<number, Piece[]>();
  let unpaired: Row[] = [];
  rows.forEach((row, index) => {
    if (row.kind === "removed" && rows[index - 1]?.kind !== "removed") unpaired = [];
    if (row.kind === "removed") return void unpaired.push(row);
    if (row.kind !== "added") return void (unpaired = []);
    const old = unpaired.shift();
    const both = old && compare(old.text, row.text);
    if (both) pieces.set(old.at, both[0]).set(row.at, both[1]);
  });
  return pieces;
}

function compare(before: string, after: string): [Piece[], Piece[]] | undefined {
  if (Math.max(before.length, after.length) > LONGEST_CHARS) return undefined;
  const edits = diffArrays(before.match(WORD) ?? [], after.match(WORD) ?? [], {
    maxEditLength: MOST_EDITS,
  });
  const kept = edits?.flatMap(({ added, removed, value }) => added || removed ? [] : value);
  const shorter = Math.min(before.trim().length, after.trim().length);
  if (!edits || 2 * kept!.join("").trim().length < shorter) return undefined;
  const without = (other: "added" | "removed"): Piece[] =>
    edits.filter((edit) => !edit[other])
      .map(({ value, added, removed }) => ({ text: value.join(""), isChanged: added || removed }));
  return [without("added"), without("removed")];
}
