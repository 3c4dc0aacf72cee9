import * as z from "zod";
import type { TestsRule } from "./rule.ts";
import { beatsUnpatched, describeScore, type Score } from "./score.ts";

const Count = z.int().min(0).max(1e9);
const Share = z.strictObject({ met: Count, of: Count });
export type Share = z.infer<typeof Share>;

/** What a runner saw under a `tests` rule. It signs these, and they are all that a helper learns. */
export const TestCounts = z.strictObject({
  fix: Share.describe("Tests that failed before, and must pass."),
  keep: Share.describe("Tests that passed before, and must still."),
  hidden: Share.describe("Hidden tests, which must pass."),
  added: Share.describe("Tests that the helper added, which must pass."),
  decoys: Share.describe("Tests that must still fail: the requester's, and the runner's own."),
  mutants: Share.describe("Mutants that the added tests caught."),
  flaky: Count.describe("Tests that count for nothing, as their results vary."),
  extended: Count.describe("Files of existing tests that were added to."),
  changed: Count.describe("Protected files that were changed, as `mayChange` allows."),
});
export type TestCounts = z.infer<typeof TestCounts>;

const IN_FULL = ["fix", "keep", "hidden", "added", "decoys"] as const;

/** Why no rule could pass with `counts`, if none could. `decide` asks, and so knows no rule. */
export function shortfallOf(counts: TestCounts): string | undefined {
  const part = IN_FULL.find((part) => counts[part].met !== counts[part].of);
  if (part) return `${part} is ${counts[part].met} of ${counts[part].of}`;
  if (counts.mutants.met > counts.mutants.of) return "more mutants were caught than there are";
  const { fix, keep, hidden, added } = counts;
  return fix.of + keep.of + hidden.of + added.of === 0 ? "no test ran" : undefined;
}

export function killsEnough({ kill = 1 }: Pick<TestsRule, "kill">, { met, of }: Share): boolean {
  return of > 0 && met / of >= kill;
}

/** Why `rule` could not pass with `counts`, if it could not. An audit asks. */
export function shortfallUnder(
  rule: TestsRule,
  counts: TestCounts,
  score?: Score,
): string | undefined {
  if (rule.score && !score) return "it has a score command, and no score was given";
  if (score && !rule.score) return "it has no score command, and a score was given";
  if (rule.fix?.length && counts.fix.of === 0) return "it names tests to fix, and none was fixed";
  if (rule.hidden && counts.hidden.of === 0) return "it has hidden tests, and none ran";
  if (rule.decoys?.length && counts.decoys.of === 0) return "it has decoys, and none ran";
  if (rule.mutants && !killsEnough(rule, counts.mutants)) return "too few mutants were caught";
  if (!rule.mayChange?.length && counts.changed > 0) return "protected files were changed";
  if (rule.fix === undefined && !score && isWeak(counts)) {
    return "nothing was shown that was not so before";
  }
  return shortfallOf(counts);
}

/** Whether doing nothing would have given the same. */
function isWeak({ fix, hidden, mutants }: TestCounts): boolean {
  return fix.of + hidden.of + mutants.of === 0;
}

/** `2 fixed, 412 kept, 14 hidden passed, tests untouched`. Receipts hold it, so it never changes. */
export function describeCounts(counts: TestCounts, score?: Score): string {
  const { fix, keep, hidden, added, decoys, mutants, flaky, extended, changed } = counts;
  const share = ({ met, of }: Share, what: string): string[] =>
    of === 0 ? [] : [`${met === of ? met : `${met} of ${of}`} ${what}`];
  const files = (count: number, noun: string, what: string): string[] =>
    count === 0 ? [] : [`${count} ${noun}${count === 1 ? "" : "s"} ${what}`];
  const parts = [
    ...share(fix, "fixed"),
    ...share(keep, "kept"),
    ...share(hidden, "hidden passed"),
    ...share(added, "added"),
    ...mutants.of > 0 ? [`${mutants.met} of ${mutants.of} mutants caught`] : [],
    ...extended + changed === 0 ? ["tests untouched"] : [],
    ...files(extended, "test file", "added to"),
    ...files(changed, "protected file", "changed by leave"),
    ...flaky > 0 ? [`${flaky} flaky ignored`] : [],
    ...decoys.of === 0 ? ["no decoy"] : files(decoys.of - decoys.met, "decoy", "did not fail"),
    ...score ? [describeScore(score)] : [],
  ];
  const onlyGreen = isWeak(counts) && shortfallOf(counts) === undefined &&
    !(score && beatsUnpatched(score));
  return `${onlyGreen ? "only kept the suite green: " : ""}${parts.join(", ")}`;
}
