import { diffArrays } from "diff";

/** The comparing that one patch may still do, in steps. */
export interface StepBudget {
  steps: number;
}

const CONTEXT = 3;
const MOST_EDITS = 2000;

/** Lines `from` to `to` of the old text give way to lines `newFrom` to `newTo` of the new. */
interface Edit {
  readonly from: number;
  readonly to: number;
  readonly newFrom: number;
  readonly newTo: number;
}

/**
 * The hunks of a unified diff. Where the shortest would cost more than `budget` allows, they are
 * longer, and still right.
 */
export function hunks(before: string, after: string, budget: StepBudget): string {
  const old = splitLines(before);
  const fresh = splitLines(after);
  const groups: Edit[][] = [];
  for (const edit of edits(old, fresh, budget)) {
    const group = groups.at(-1);
    if (group && edit.from - group.at(-1)!.to <= 2 * CONTEXT) group.push(edit);
    else groups.push([edit]);
  }
  return groups.map((group) => {
    const first = group[0]!;
    const last = group.at(-1)!;
    const lead = Math.min(CONTEXT, first.from);
    const trail = Math.min(CONTEXT, old.length - last.to);
    const body = group.map((edit, index) =>
      marked(" ", old.slice(group[index - 1]?.to ?? edit.from - lead, edit.from)) +
      marked("-", old.slice(edit.from, edit.to)) +
      marked("+", fresh.slice(edit.newFrom, edit.newTo))
    );
    const oldRange = range(first.from - lead, last.to + trail);
    const newRange = range(first.newFrom - lead, last.newTo + trail);
    const ending = marked(" ", old.slice(last.to, last.to + trail));
    return `@@ -${oldRange} +${newRange} @@\n${body.join("")}${ending}`;
  }).join("");
}

/** Each line keeps its end, so a changed or missing end is a changed line. */
function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

function marked(mark: string, lines: string[]): string {
  const text = lines.map((line) => mark + line).join("");
  return text === "" || text.endsWith("\n") ? text : `${text}\n\\ No newline at end of file\n`;
}

function range(from: number, to: number): string {
  if (to - from === 1) return `${to}`;
  return `${to === from ? from : from + 1},${to - from}`;
}

function edits(old: string[], fresh: string[], budget: StepBudget): Edit[] {
  const most = Math.min(old.length, fresh.length);
  let head = 0;
  while (head < most && old[head] === fresh[head]) head++;
  let tail = 0;
  while (head + tail < most && old.at(-1 - tail) === fresh.at(-1 - tail)) tail++;
  const oldMiddle = old.slice(head, old.length - tail);
  const newMiddle = fresh.slice(head, fresh.length - tail);

  const pairs = commonLines(oldMiddle, newMiddle, budget);
  pairs.push([oldMiddle.length, newMiddle.length]);
  const found: Edit[] = [];
  let [from, newFrom] = [head, head];
  for (const [oldIndex, newIndex] of pairs) {
    const [to, newTo] = [head + oldIndex, head + newIndex];
    if (to > from || newTo > newFrom) found.push({ from, to, newFrom, newTo });
    [from, newFrom] = [to + 1, newTo + 1];
  }
  return found;
}

/** The places, in each text, of the lines that stay. None, if finding them costs too much. */
function commonLines(old: string[], fresh: string[], budget: StepBudget): [number, number][] {
  // A line that only one side has cannot stay. Setting those aside makes a rewrite cheap.
  const oldPlaces = placesShared(old, new Set(fresh));
  const newPlaces = placesShared(fresh, new Set(old));
  if (budget.steps <= 0) return [];
  const parts = diffArrays(oldPlaces, newPlaces, {
    // Once the budget is spent nothing matches, and the search runs out at MOST_EDITS.
    comparator: (a, b) => budget.steps-- > 0 && old[a] === fresh[b],
    maxEditLength: MOST_EDITS,
  });
  const pairs: [number, number][] = [];
  let [oldAt, newAt] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let index = 0; !added && !removed && index < count; index++) {
      pairs.push([oldPlaces[oldAt + index]!, newPlaces[newAt + index]!]);
    }
    if (!added) oldAt += count;
    if (!removed) newAt += count;
  }
  return pairs;
}

function placesShared(lines: string[], other: ReadonlySet<string>): number[] {
  return [...lines.keys()].filter((index) => other.has(lines[index]!));
}
