import { listed } from "../../protocol/rules/reasons.ts";
import { compare, isMet } from "../testing/comparison.ts";
import type { Tester, TestsCase, TestSet } from "../testing/tester.ts";
import type { Changes } from "../testing/tree.ts";
import type { TestRun } from "../testing/workspace.ts";
import { howItEnded, Obstacle } from "../work/obstacle.ts";

/** How often the tests are run again before a failure is believed. */
const RETRIES = 2;
const SHOWN_TESTS = 5;

/** The tests that pass on the branch, each with the task that made it pass, if one did. */
type Passing = Map<string, string | undefined>;

interface Watched {
  readonly set: TestSet;
  readonly passing: Passing;
}

export interface TestedTask {
  readonly id: string;
  readonly tests: TestsCase;
}

/** All changes are from the batch's base. */
export interface Step {
  readonly before: Changes;
  readonly after: Changes;
  /** The task's patch by itself. */
  alone(): Promise<Changes>;
}

/** What passes on a branch, by the tests of every task that is on it. */
export class BranchTests {
  readonly #watched = new Map<string, Watched>();

  constructor(private readonly tester: Tester, private readonly signal: AbortSignal) {}

  /** Takes in a task that is on the branch already, whose files are `now`. */
  async resume({ id, tests }: TestedTask, now: Changes): Promise<void> {
    for (const set of await this.tester.testSetsOf(tests, this.signal)) {
      const watched = this.#watched.get(set.key) ?? await watch(set, now);
      this.#watched.set(set.key, watched);
      const { fix, awaited } = set.expected;
      for (const [test, owner] of watched.passing) {
        const isIts = awaited.some((name) => test.includes(name)) ||
          fix.some(({ id, unloaded }) => unloaded ? test.startsWith(unloaded) : test === id);
        if (isIts) watched.passing.set(test, owner ?? id);
      }
    }
  }

  /** Says what a task's step breaks. If that is nothing, the step is taken to be on the branch. */
  async tryStep({ id, tests }: TestedTask, step: Step): Promise<string | undefined> {
    const own = await this.tester.testSetsOf(tests, this.signal);
    const all = new Map(this.#watched);
    for (const set of own) all.set(set.key, all.get(set.key) ?? await watch(set, step.before));
    const mayRemove = !!tests.rule.mayChange?.length;
    const trials = await Promise.allSettled(
      [...all].map(([key, watched]) =>
        trial(watched, own.find((set) => set.key === key), step, mayRemove)
      ),
    );
    const results = trials.map((each) => {
      if (each.status === "rejected") throw each.reason;
      return each.value;
    });
    const faults = results.find(({ faults }) => faults.length > 0)?.faults;
    if (faults) return faults.join(" ");
    for (const { watched: { set, passing }, passed } of results) {
      const ownerOf = (test: string): string | undefined =>
        passing.has(test) ? passing.get(test) : id;
      const now = new Map([...passed].map((test) => [test, ownerOf(test)]));
      this.#watched.set(set.key, { set, passing: now });
    }
    return undefined;
  }
}

async function watch(set: TestSet, now: Changes): Promise<Watched> {
  const run = await set.run(now);
  if (run.results.length === 0) {
    throw new Obstacle("the test command reports no test on the branch as it is.", run.process);
  }
  return { set, passing: new Map(passedIn(run, set).map((test) => [test, undefined])) };
}

/** `own` is the same set as the task's rule has it, if it does. */
async function trial(
  watched: Watched,
  own: TestSet | undefined,
  step: Step,
  mayRemove: boolean,
): Promise<{ watched: Watched; passed: Set<string>; faults: string[] }> {
  const { set, passing } = watched;
  const passed = new Set<string>();
  const toFixIn = ({ results }: TestRun): string[] =>
    (own ? compare(own.expected, results, own.tree) : [])
      .filter((each) => each.duty === "fix" && !isMet(each) && !passed.has(each.test.id))
      .map(({ test }) => test.id);
  let [broken, unfixed]: [string[], string[]] = [[], []];
  let run: TestRun;
  let tries = 0;
  do {
    run = await set.run(step.after);
    for (const test of passedIn(run, set)) passed.add(test);
    broken = [...passing.keys()].filter((test) => !passed.has(test));
    unfixed = toFixIn(run).filter((test) => !passing.has(test));
  } while (broken.length + unfixed.length > 0 && tries++ < RETRIES);

  if (run.results.length === 0) {
    const how = howItEnded(run.process, set.timeoutMs);
    return { watched, passed, faults: [`With it the test command ${how} and reported no test.`] };
  }
  if (broken.length > 0) {
    const { results } = await set.run(step.before);
    const failed = new Set(results.flatMap(({ id, status }) => status === "fail" ? id : []));
    broken = broken.filter((test) => !failed.has(test));
  }
  if (broken.length > 0 && mayRemove) {
    // The task was accepted with these tests gone, as its rule let it change their files.
    const left = new Set((await set.run(await step.alone())).results.map(({ id }) => id));
    broken = broken.filter((test) => left.has(test) || !set.expected.known.has(test));
  }
  const faults = [...Map.groupBy(broken, (test) => passing.get(test))].map(([owner, tests]) =>
    `It breaks ${listed(tests, SHOWN_TESTS)}, which ${
      owner === undefined ? "passed before" : `task ${owner} made pass`
    }.`
  );
  if (unfixed.length > 0) {
    faults.push(`On top of the others, it does not fix its own ${listed(unfixed, SHOWN_TESTS)}.`);
  }
  return { watched, passed, faults };
}

/** A test that was flaky at the base counts for nothing. */
function passedIn({ results }: TestRun, { expected }: TestSet): string[] {
  return results.flatMap(({ id, status }) =>
    status === "pass" && expected.known.get(id)?.status !== "flaky" ? id : []
  );
}
