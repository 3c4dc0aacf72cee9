import type { BatchMission, BatchTask } from "../../protocol/mission/batch.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { winnerOf } from "../../protocol/rules/tests/contest.ts";
import type { Preview } from "../files/preview.ts";

export interface EntryOutput {
  readonly name: string;
  readonly digest: string;
  readonly size: number;
  /** Absent where the page has no room for it. */
  readonly preview?: Preview;
}

/** One mission of a task's newest round, with its newest submissions. */
export interface Entry {
  readonly line: BatchMission;
  readonly outputs: readonly EntryOutput[];
  readonly reasons: readonly Reason[];
}

/** Only the tasks of `hire`, which name a commit, have a winner. */
export function decisionOf(
  task: Pick<BatchTask, "outcome">,
  entries: readonly Entry[],
): { best?: Entry; words?: string } {
  const { label, score } = entries[0]!.line;
  if (label.base === undefined || (entries.length === 1 && !score)) return {};
  const accepted = entries.filter(({ line }) => line.status === "completed");
  if (accepted.length === 0) {
    return { words: task.outcome ? "No entry was accepted." : "No entry is accepted yet." };
  }
  const sized = accepted.flatMap((entry) => {
    const { preview, size: bytes = 0 } = entry.outputs[0] ?? {};
    if (preview?.kind !== "changes") return [];
    const { added, removed } = preview.parts[0]!.total;
    return [{ entry, score: entry.line.score, lines: added + removed, bytes }];
  });
  if (sized.length < accepted.length) {
    return { words: "This page cannot size every patch. guildhall status names the winner." };
  }
  const best = winnerOf(sized);
  if (!best) return { words: "No accepted patch beats the unpatched tree, so none is taken." };
  if (entries.length === 1) return {};
  const why = best.score ? "the lowest score" : "the smallest accepted patch";
  const verb = task.outcome ? "wins" : "leads";
  return { best: best.entry, words: `Entry ${best.entry.line.label.entry} ${verb}, with ${why}.` };
}
