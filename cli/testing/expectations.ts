import { listed, quoted } from "../../protocol/rules/reasons.ts";
import type { RuleFault } from "../../protocol/rules/rule.ts";
import type { TestsRule } from "../../protocol/rules/tests/rule.ts";
import { closest } from "../../protocol/text/suggest.ts";
import type { Baseline, BaselineTest } from "./baseline.ts";
import type { TestTree } from "./tree.ts";

/** What a run with a helper's work must show. */
export interface Expectations {
  /** Every test of the baseline, by id. */
  readonly known: ReadonlyMap<string, BaselineTest>;
  /** One that is `unloaded` stands for all the tests that its loading reveals. */
  readonly fix: readonly BaselineTest[];
  /** Names in `fix` that can select only tests which did not load. */
  readonly awaited: readonly string[];
  readonly keep: readonly BaselineTest[];
  readonly decoys: readonly BaselineTest[];
  readonly decoyNames: readonly string[];
  /** Whether the rule names its tests to fix, and so vouches that they fail for a reason. */
  readonly isNamed: boolean;
}

export function selects(names: readonly string[], { id }: { id: string }): boolean {
  return names.some((name) => id.includes(name));
}

/**
 * The tests that a name in `fix` stands for: those whose id contains it. If it is a test's whole
 * name or id it must end a word, or `test_peek` could never be asked for without `test_peekn`.
 */
export function namedBy<T extends { id: string; name: string }>(
  name: string,
  tests: readonly T[],
): T[] {
  const matches = tests.filter((test) => selects([name], test));
  const isWhole = matches.flatMap((test) => [test.id, test.name])
    .some((whole) => whole === name || whole.startsWith(`${name}[`));
  const endsWord = ({ id }: T): boolean =>
    id.split(name).slice(1).some((rest) => !/^[\p{L}\p{N}_]/u.test(rest));
  return isWhole ? matches.filter(endsWord) : matches;
}

/** What the tests that a helper can see must show. */
export function visibleExpectations(
  rule: TestsRule,
  baseline: Baseline,
  tree: TestTree,
): Expectations {
  const { fix } = rule;
  const named = new Set(fix?.flatMap((name) => namedBy(name, baseline.tests)));
  return {
    ...expectationsOf(rule, baseline, (test) => !fix || named.has(test)),
    awaited: fix?.filter((name) => isAwaited(name, baseline, tree)) ?? [],
  };
}

/** The same with the hidden tests laid over. All of those must pass, whatever `fix` names. */
export function hiddenExpectations(
  rule: TestsRule,
  baseline: Baseline,
  visible: Expectations,
  isHidden: (test: BaselineTest) => boolean,
): Expectations {
  const toFix = new Set(visible.fix.map(({ id }) => id));
  const isWanted = (test: BaselineTest): boolean => {
    const before = visible.known.get(test.id)?.status;
    // A test that fails in the open, and is another task's to fix, is not this one's here either.
    return toFix.has(test.id) || before === "pass" || before === undefined ||
      (test.unloaded !== undefined && isHidden(test));
  };
  const tests = baseline.tests.map((test): BaselineTest =>
    visible.known.get(test.id)?.status === "flaky" ? { ...test, status: "flaky" } : test
  );
  return { ...expectationsOf(rule, { ...baseline, tests }, isWanted), awaited: visible.awaited };
}

function expectationsOf(
  { fix, decoys: decoyNames = [] }: TestsRule,
  { tests }: Baseline,
  isWanted: (test: BaselineTest) => boolean,
): Omit<Expectations, "awaited"> {
  const failing = tests.filter(({ status }) => status === "fail");
  const isDecoy = (test: BaselineTest): boolean =>
    test.unloaded === undefined && selects(decoyNames, test);
  return {
    known: new Map(tests.map((test) => [test.id, test])),
    fix: failing.filter((test) => !isDecoy(test) && isWanted(test)),
    keep: tests.filter(({ status }) => status === "pass"),
    decoys: failing.filter(isDecoy),
    decoyNames,
    isNamed: fix !== undefined,
  };
}

/** Whether `name` selects no test that ran, and is written in a file that may not have loaded. */
function isAwaited(name: string, { tests }: Baseline, tree: TestTree): boolean {
  const unloaded = tests.filter((test) => test.unloaded !== undefined && test.status === "fail");
  if (unloaded.length === 0 || tests.some((test) => selects([name], test))) return false;
  const files = unloaded.every(({ file }) => file) ? unloaded.map(({ file }) => file!) : tree.paths;
  return files.some((file) => isWrittenIn(name, file, tree));
}

/** Whether the last part of a test's `name`, less its parameters, stands in `file`. */
export function isWrittenIn(name: string, file: string, tree: TestTree): boolean {
  const word = name.replace(/\[.*$/s, "").split(/::|[/>]/).at(-1)!.trim();
  return !!tree.text(file)?.includes(word);
}

/** Why a rule could not tell work from no work, or could pass for nobody. */
export function unsoundness(
  rule: TestsRule,
  visible: Expectations,
  hidden?: { expected: Expectations; count: number; tree: TestTree },
): RuleFault[] {
  const faults: RuleFault[] = [];
  const add = (path: RuleFault["path"], message: string): number => faults.push({ path, message });
  const tests = [...visible.known.values(), ...hidden?.expected.known.values() ?? []];
  const baseline = { tests, ms: 0 };
  const awaits = (name: string): boolean =>
    visible.awaited.includes(name) || (!!hidden && isAwaited(name, baseline, hidden.tree));

  const ran = tests.filter(({ status, unloaded }) => status !== "skip" && unloaded === undefined);
  if (ran.length === 0 && !rule.fix?.length && !rule.mutants) {
    const [first] = tests.filter(({ unloaded }) => unloaded !== undefined);
    const why = first
      ? `none could be loaded (${first.id}: ${first.message?.trim().split("\n").at(-1)}). Mend ` +
        "the setup or, if the task is to make them load, name them in fix"
      : "all are skipped. Mend the command or the setup";
    return [{ path: ["run"], message: `runs no test: ${why}` }];
  }
  for (const [index, name] of (rule.fix ?? []).entries()) {
    const matches = namedBy(name, tests);
    if (awaits(name) || matches.some(({ status }) => status === "fail")) continue;
    const fault = matches.length === 0
      ? matchesNothing(name, tests)
      : `${quoted(name)} ${STATES[matches[0]!.status]} before any patch, so it would show ` +
        "nothing; name a test that fails";
    add(["fix", index], fault);
  }
  for (const [index, name] of (rule.decoys ?? []).entries()) {
    const matches = tests.filter((test) => selects([name], test));
    const sound = matches.find(({ status }) => status !== "fail");
    if (sound) {
      const state = STATES[sound.status];
      add(["decoys", index], `${quoted(sound.id)} ${state}, and a decoy must fail; name another`);
    } else if (matches.length === 0 && !awaits(name)) {
      add(["decoys", index], matchesNothing(name, tests));
    }
  }
  if (hidden?.count === 0) {
    const cure = "lay the folder out as the tree is, such as tests/test_more.py, and let the " +
      "command run those files";
    add(["hidden"], `holds no test that the command runs; ${cure}`);
  }
  const toFix = visible.fix.length + (hidden?.expected.fix.length ?? 0);
  if (
    faults.length === 0 && rule.fix === undefined && toFix === 0 && !rule.mutants && !rule.score
  ) {
    const message = "finds no test that fails before any patch, so doing nothing would pass; add " +
      "a failing or hidden test, or write fix: [] for a task that only keeps the suite green";
    add([], message);
  }
  return faults;
}

const STATES = { pass: "passes", fail: "fails", skip: "is skipped", flaky: "is flaky" } as const;

function matchesNothing(name: string, tests: readonly BaselineTest[]): string {
  const near = closest(name, tests.map(({ name }) => name));
  const failing = tests.filter(({ status }) => status === "fail").map(({ id }) => id);
  const cure = near !== undefined
    ? `did you mean ${quoted(near)}?`
    : failing.length > 0
    ? `those that fail are ${listed([...new Set(failing)], 5)}`
    : "and none fails";
  return `${quoted(name)} is in no test's id; ${cure}`;
}
