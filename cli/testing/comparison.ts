import type { BaselineTest } from "./baseline.ts";
import { type Expectations, isWrittenIn, selects } from "./expectations.ts";
import type { TestResult } from "./runners/test_runner.ts";
import type { TestTree } from "./tree.ts";

/** What one test had to do, and what it did. */
export interface Judged {
  readonly duty: "fix" | "keep" | "decoy" | "added";
  readonly test: Pick<BaselineTest, "id" | "name" | "file">;
  /** Absent if the run did not report it. */
  readonly now?: TestResult;
}

export function isMet({ duty, now }: Judged): boolean {
  return now?.status === (duty === "decoy" ? "fail" : "pass");
}

const SAYS_SKIP = /skip|xfail|todo|#\[ignore|ignore:/i;

/** Holds a run's `results` to what is expected of it, test by test. */
export function compare(
  expected: Expectations,
  results: readonly TestResult[],
  tree: TestTree,
): Judged[] {
  const byId = new Map(results.map((result) => [result.id, result]));
  const held = (duty: Judged["duty"], tests: readonly BaselineTest[]): Judged[] =>
    tests.map((test) => ({ duty, test, now: byId.get(test.id) }));
  const judged = [
    ...held("fix", expected.fix.filter(({ unloaded }) => unloaded === undefined)),
    ...held("keep", expected.keep),
    ...held("decoy", expected.decoys),
  ];

  const unloaded = [...expected.known.values()].filter((test) => test.unloaded !== undefined);
  const loaded = new Set<BaselineTest>();
  const found = new Set<string>();
  for (const now of results) {
    // A file that did not load may be reported under the same id once it does.
    const before = expected.known.get(now.id);
    if (before && (before.unloaded === undefined || now.unloaded !== undefined)) continue;
    const parent = unloaded.find((test) =>
      now.id.startsWith(test.unloaded!) || (test.file !== undefined && test.file === now.file)
    );
    const names = expected.awaited.filter((name) => now.id.includes(name));
    const add = (duty: Judged["duty"]): number => judged.push({ duty, test: now, now });
    if (!parent) {
      if (now.status !== "skip") add("added");
    } else if (selects(expected.decoyNames, now)) add("decoy");
    else if (names.length > 0 || expected.fix.includes(parent)) {
      // No baseline tells whether this test skips by itself, so its source must.
      const source = tree.text(now.file ?? parent.file ?? "");
      const skips = names.length === 0 && (source === undefined || SAYS_SKIP.test(source));
      if (now.status === "skip" && skips) continue;
      add("fix");
      loaded.add(parent);
      for (const name of names) found.add(name);
    }
  }

  const stillOut = expected.fix.filter((test) => test.unloaded !== undefined && !loaded.has(test));
  const failure = (test: BaselineTest): TestResult | undefined => {
    const now = byId.get(test.id);
    return now?.status === "fail" ? now : undefined;
  };
  const causeOf = (name: string): TestResult | undefined => {
    const holders = unloaded.filter(({ file }) => file && isWrittenIn(name, file, tree));
    const named = holders.filter(({ file }) => name.includes(file!));
    const suspects = [named, holders].find(({ length }) => length > 0) ?? unloaded;
    return suspects.map(failure).find((now) => now);
  };
  return [
    ...judged,
    ...stillOut.map((test): Judged => ({ duty: "fix", test, now: failure(test) })),
    ...expected.awaited.filter((name) => !found.has(name))
      .map((name): Judged => ({ duty: "fix", test: { id: name, name }, now: causeOf(name) })),
  ];
}
