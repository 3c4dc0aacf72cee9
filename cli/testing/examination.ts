import type { TreeFile } from "../../client/hire/input_sources.ts";
import { quoted } from "../../protocol/rules/reasons.ts";
import type { RuleFault } from "../../protocol/rules/rule.ts";
import type { Share, TestCounts } from "../../protocol/rules/tests/counts.ts";
import { pinOf, type TestsRule } from "../../protocol/rules/tests/rule.ts";
import type { Score } from "../../protocol/rules/tests/score.ts";
import type { Baseline } from "./baseline.ts";
import { isMet, type Judged } from "./comparison.ts";
import {
  type Expectations,
  hiddenExpectations,
  unsoundness,
  visibleExpectations,
} from "./expectations.ts";
import { blindFinding, type Finding, visibleFinding } from "./findings.ts";
import { withInstalledCopy } from "./installed_copy.ts";
import { huntMutants, type Mutant, readMutants } from "./mutants.ts";
import { ProtectedPaths } from "./protected_paths.ts";
import { type SortedWork, sortWork } from "./sorted_work.ts";
import type { Suite } from "./suite.ts";
import { type Changes, merged, NO_CHANGES } from "./tree.ts";
import { runTrial, type Trial } from "./trial.ts";

const SHOWN_PATHS = 10;

/** The folders that a rule names. A helper has neither, unless the mutants are an input. */
export interface RuleFolders {
  readonly hidden?: readonly TreeFile[];
  readonly mutants?: readonly TreeFile[];
}

/** What a mission's tests say before anyone has worked on it. */
export interface Survey {
  readonly toFix: readonly string[];
  readonly toKeep: number;
  readonly hidden: number;
  readonly mutants: number;
  readonly flaky: readonly string[];
  /** Why the rule could not tell work from no work, or could pass for nobody. */
  readonly faults: readonly RuleFault[];
}

export interface Examined {
  /** Absent for a pass. */
  readonly finding?: Finding;
  /** Absent if no test was run. */
  readonly counts?: TestCounts;
  /** Only for a pass of the whole rule, if that has a score command. */
  readonly score?: Score;
  /** The flaky tests that a helper can see. */
  readonly flaky: readonly string[];
}

/** A `tests` rule with its baselines taken, ready to judge any work. */
export class Examination {
  readonly #hidden: Expectations | undefined;

  private constructor(
    private readonly suite: Suite,
    private readonly rule: TestsRule,
    private readonly visible: Expectations,
    private readonly runMs: number,
    private readonly overlay: Changes,
    private readonly mutants: { mutants: readonly Mutant[]; faults: readonly RuleFault[] },
    hiddenBaseline: Baseline | undefined,
  ) {
    this.#hidden = hiddenBaseline &&
      hiddenExpectations(rule, hiddenBaseline, visible, (test) => this.#isHidden(test));
  }

  /** `baselineOf` gives the baseline of the tree with some files laid over it. */
  static async of(
    suite: Suite,
    rule: TestsRule,
    folders: RuleFolders,
    baselineOf: (overlay: Changes) => Promise<Baseline>,
  ): Promise<Examination> {
    const { tree } = suite;
    const baseline = await baselineOf(NO_CHANGES);
    const overlay = new Map(folders.hidden?.map((file) => [tree.whole(file.path), file]));
    const hidden = folders.hidden && await baselineOf(overlay);
    const mutants = await readMutants(folders.mutants ?? [], tree);
    const visible = visibleExpectations(rule, baseline, tree);
    return new Examination(suite, rule, visible, baseline.ms, overlay, mutants, hidden);
  }

  /** What is expected of the tests as they are and, if there are any, with the hidden ones. */
  get expectations(): { readonly overlay: Changes; readonly expected: Expectations }[] {
    const hidden = this.#hidden ? [{ overlay: this.overlay, expected: this.#hidden }] : [];
    return [{ overlay: NO_CHANGES, expected: this.visible }, ...hidden];
  }

  get survey(): Survey {
    const { rule, visible, suite, overlay } = this;
    const expected = this.#hidden;
    const count = expected
      ? [...expected.fix, ...expected.keep].filter((test) => this.#isHidden(test)).length
      : 0;
    const hidden = expected && { expected, count, tree: suite.tree.with(overlay) };
    return {
      toFix: [...visible.fix.map(({ id }) => id), ...visible.awaited],
      toKeep: visible.keep.length,
      hidden: count,
      mutants: this.mutants.mutants.length,
      flaky: [...visible.known.values()].flatMap(({ id, status }) => status === "flaky" ? id : []),
      faults: [...unsoundness(rule, visible, hidden), ...this.mutants.faults],
    };
  }

  /**
   * Judges `changes`. The visible tests run first, in a tree that has nothing withheld, and theirs
   * are the only words that a finding quotes. `once` may give a trial that was run before.
   */
  async judge(
    changes: Changes,
    once: (run: () => Promise<Trial>) => Promise<Trial>,
  ): Promise<Examined> {
    const { suite, rule, visible } = this;
    const paths = new ProtectedPaths(suite.tree, rule.run, visible.known.values());
    const work = sortWork(changes, suite.tree, paths, rule);
    if (work.forbidden.length > 0) return { finding: protectionFinding(work), flaky: [] };
    const rewritten = work.permitted.map((path) => suite.tree.text(path) ?? "");
    const mayVanish = ({ name }: Judged["test"]): boolean =>
      rewritten.some((text) => text.includes(name));

    const open = await once(() =>
      runTrial(suite, { expected: visible, unpatched: NO_CHANGES, patched: changes, mayVanish })
    );
    let finding = visibleFinding(open, suite.timeoutMs);
    const hasOwnTests = [...work.tests].some(([path, content]) => work.code.get(path) !== content);
    const needsBlind = this.#hidden || (hasOwnTests && work.code.size + visible.fix.length > 0);
    const blind = !finding && needsBlind ? await this.#blindTrial(work, mayVanish) : undefined;
    const seen = new Set(open.judged.map(({ test }) => test.id));
    const isHidden = (test: Judged["test"]): boolean =>
      !!this.#hidden && this.#isHidden(test) && (!seen.has(test.id) || this.#isOverlaid(test));
    finding ??= blind && blindFinding(blind, isHidden);
    finding &&= withInstalledCopy(finding, rule.setup ?? "", work.code);

    const counts = countsOf(open, blind, isHidden, work, hasOwnTests);
    const flaky = [...this.survey.flaky, ...open.flaky.map(({ id }) => id)];
    counts.flaky += this.survey.flaky.length;
    if (finding || this.mutants.mutants.length === 0) return { finding, counts, flaky };

    const added = open.judged.flatMap(({ duty, test }) => duty === "added" ? test.id : []);
    const hunt = await huntMutants(suite, rule, { tests: work.tests, added, ms: this.runMs }, {
      mutants: this.mutants.mutants,
      arePublic: !pinOf(rule.mutants),
    });
    return { finding: hunt.finding, counts: { ...counts, mutants: hunt.caught }, flaky };
  }

  /** The work with every test file as it was, and with the hidden tests laid over it. */
  async #blindTrial(
    work: SortedWork,
    mayVanish: (test: Judged["test"]) => boolean,
  ): Promise<Trial> {
    const { suite, overlay } = this;
    // A file of the helper's must not stand where the hidden tests need a folder, or the reverse.
    const isInTheWay = (path: string): boolean =>
      [...overlay.keys()].some((each) =>
        each.startsWith(`${path}/`) || path.startsWith(`${each}/`)
      );
    const code = new Map([...work.code].filter(([path]) => !isInTheWay(path)));
    return await runTrial(suite, {
      expected: this.#hidden ?? this.visible,
      unpatched: overlay,
      patched: merged(code, overlay),
      mayVanish: (test) => mayVanish(test) && !(this.#hidden && this.#isHidden(test)),
    });
  }

  #isHidden(test: Judged["test"]): boolean {
    return !this.visible.known.has(test.id) || this.#isOverlaid(test);
  }

  #isOverlaid({ file }: Judged["test"]): boolean {
    return file !== undefined && this.overlay.has(this.suite.tree.whole(file));
  }
}

function protectionFinding({ forbidden }: SortedWork): Finding {
  const more = forbidden.length - SHOWN_PATHS;
  return {
    code: "protected_path",
    messages: [
      ...forbidden.slice(0, SHOWN_PATHS).map(({ path, why }) => `${quoted(path)} ${why}.`),
      `${more > 0 ? `And ${more} more. ` : ""}Undo that, and put new tests in new files or after ` +
      "the existing ones. If the task needs the change, ask the requester, whose rule can allow " +
      "it with mayChange.",
    ],
  };
}

function countsOf(
  open: Trial,
  blind: Trial | undefined,
  isHidden: (test: Judged["test"]) => boolean,
  { extended, permitted }: SortedWork,
  hasOwnTests: boolean,
): TestCounts {
  const share = (some: readonly Judged[]): Share => (
    { met: some.filter(isMet).length, of: some.length }
  );
  // A file that did not load reveals the helper's own tests with the others. They fix nothing.
  const without = hasOwnTests && blind && new Set(blind.judged.map(({ test }) => test.id));
  const dutyOf = ({ duty, test }: Judged): Judged["duty"] =>
    duty === "fix" && without && !without.has(test.id) ? "added" : duty;
  const having = (duty: Judged["duty"]): Judged[] =>
    open.judged.filter((each) => dutyOf(each) === duty);
  const hidden = blind?.judged.filter(({ test }) => isHidden(test)) ?? [];
  const isDecoy = ({ duty }: Judged): boolean => duty === "decoy";
  return {
    fix: share(having("fix")),
    keep: share(having("keep")),
    hidden: share(hidden.filter((each) => !isDecoy(each))),
    added: share(having("added")),
    decoys: share([...having("decoy"), ...hidden.filter(isDecoy), ...open.planted]),
    mutants: { met: 0, of: 0 },
    flaky: new Set([...open.flaky, ...blind?.flaky ?? []].map(({ id }) => id)).size,
    extended: extended.length,
    changed: permitted.length,
  };
}
