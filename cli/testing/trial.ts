import { utf8 } from "../../protocol/text/decode.ts";
import type { RunResult } from "../sandbox/run.ts";
import { howItEnded, Obstacle } from "../work/obstacle.ts";
import type { BaselineTest } from "./baseline.ts";
import { compare, isMet, type Judged } from "./comparison.ts";
import type { Expectations } from "./expectations.ts";
import type { Overwritten } from "./expected_data.ts";
import type { TestResult } from "./runners/test_runner.ts";
import type { Suite } from "./suite.ts";
import { type Changes, merged } from "./tree.ts";

/** How often a failure that may be chance is tried again, with the work and without it. */
const RETRIES = 3;
const FILES_WITH_DECOYS = 3;
const TOKEN_LETTERS = 12;

/** The work, and the tree without it, under one set of expectations. */
export interface TrialPlan {
  readonly expected: Expectations;
  readonly unpatched: Changes;
  readonly patched: Changes;
  /** Whether a test may be gone, as the task may change the file that had it. */
  mayVanish(test: Judged["test"]): boolean;
}

export interface Trial {
  readonly judged: readonly Judged[];
  /** The runner's own decoys. */
  readonly planted: readonly Judged[];
  /** Those whose failure was chance, and so is not among `judged`. */
  readonly flaky: readonly Judged["test"][];
  /** Golden files and snapshots that the run rewrote, and that no run without the work writes. */
  readonly rewritten: readonly string[];
  /** Of the run with the work. It reported no test if `silent`. */
  readonly process: RunResult;
  readonly silent: boolean;
}

interface Seen {
  readonly results: ReadonlyMap<string, TestResult>;
  readonly decoys: readonly TestResult[];
  readonly process: RunResult;
  readonly overwritten: Overwritten;
}

/**
 * Runs the tests on a helper's work, with decoys among them. Whatever is amiss is then tried on the
 * tree without the work, so that the helper is blamed only for what its work does. Throws an
 * `Obstacle` if that tree no longer does as its baseline did.
 */
export async function runTrial(suite: Suite, plan: TrialPlan, withDecoys = true): Promise<Trial> {
  const { expected, unpatched, patched } = plan;
  const token = newToken();
  const near = withDecoys && suite.runner.decoys ? nearTests(expected) : [];
  const look = (changes: Changes): Promise<Seen> => runWithDecoys(suite, changes, near, token);

  const seen = await look(patched);
  const silent = seen.results.size === 0;
  let judged = compare(expected, [...seen.results.values()], suite.tree.with(unpatched))
    .filter(({ test, now }) => now || silent || !plan.mayVanish(test));
  let planted = seen.decoys.map((now): Judged => ({ duty: "decoy", test: now, now }));
  const flaky: Judged["test"][] = [];
  let rewritten = [...seen.overwritten].flatMap(([path, isAltered]) => isAltered ? path : []);
  const trial = (): Trial => ({ judged, planted, flaky, rewritten, process: seen.process, silent });
  if (seen.decoys.some(({ status }) => status === "pass")) return trial();

  const misses = (): Judged[] => judged.filter((each) => !isMet(each));
  const areDecoysSound = near.length === 0 || (planted.length > 0 && planted.every(isMet));
  const isPlainMiss = ({ duty, now }: Judged): boolean =>
    now?.status === "fail" &&
    (duty === "added" || (duty === "fix" && !mayBeChance(judged, expected)));
  if (areDecoysSound && rewritten.length === 0 && misses().every(isPlainMiss)) return trial();

  let control = await look(unpatched);
  const lost = expected.keep.filter(({ id }) => control.results.get(id)?.status !== "pass");
  // The decoys may be what upsets a tree, by a clash of names or a linter among its tests.
  if (near.length > 0 && (control.results.size === 0 || lost.length > 0)) {
    const { results } = await suite.run(unpatched);
    const passed = new Set(results.flatMap(({ id, status }) => status === "pass" ? id : []));
    const isBack = lost.length > 1 && lost.every(({ id }) => passed.has(id));
    if (isBack || (control.results.size === 0 && results.length > 0)) {
      return await runTrial(suite, plan, false);
    }
  }
  expectAsBaseline(suite, control, lost, expected);
  rewritten = rewritten.filter((path) => !control.overwritten.has(path));

  const now = new Map(seen.decoys.map((decoy) => [decoy.id, decoy]));
  planted = [
    ...control.decoys.filter(({ id, status }) => status === "fail" && !now.has(id))
      .map((test): Judged => ({ duty: "decoy", test })),
    ...planted.filter((each) =>
      isMet(each) ||
      control.decoys.some(({ id, status }) => id === each.test.id && status === "fail")
    ),
  ];

  const excuse = (isChance: (miss: Judged) => boolean): void => {
    const excused = new Set(misses().filter(isChance));
    flaky.push(...[...excused].map(({ test }) => test));
    judged = judged.filter((each) => !excused.has(each));
  };
  for (let tries = 1; !silent; tries++) {
    const { results } = control;
    excuse(({ duty, test }) => {
      const passes = results.get(test.id)?.status === "pass";
      return duty === "keep" ? !passes : duty === "fix" && passes && mayBeChance(judged, expected);
    });
    const isWorthRetrying = planted.every(isMet) && misses().length > 0 &&
      misses().every((miss) =>
        miss.now?.status === "fail" && miss.duty !== "decoy" && !isPlainMiss(miss)
      );
    if (!isWorthRetrying || tries === RETRIES) break;
    control = await look(unpatched);
    expectAsBaseline(suite, control, [], expected);
    // A test to fix gets no second chance, or a guess would pass sooner or later.
    if (!misses().some(({ duty }) => duty === "keep")) continue;
    const again = await look(patched);
    excuse(({ duty, test }) => duty === "keep" && again.results.get(test.id)?.status === "pass");
  }
  return trial();
}

/** Whether a test to fix may have failed in the baseline by chance. Some real fix must remain. */
function mayBeChance(judged: readonly Judged[], { isNamed }: Expectations): boolean {
  return !isNamed && judged.some((each) => each.duty === "fix" && isMet(each));
}

function expectAsBaseline(
  { timeoutMs }: Suite,
  { results, process }: Seen,
  lost: readonly BaselineTest[],
  { keep }: Expectations,
): void {
  if (results.size === 0) {
    const how = howItEnded(process, timeoutMs);
    throw new Obstacle(`without the work too, the command ${how} and reported no test.`, process);
  }
  if (lost.length > 1 && lost.length > keep.length / 2) {
    throw new Obstacle("without the work too, most of the tests that passed now fail.", process);
  }
}

async function runWithDecoys(
  suite: Suite,
  changes: Changes,
  near: readonly TestResult[],
  token: string,
): Promise<Seen> {
  const tree = suite.tree.with(changes);
  const texts = near.length > 0 ? suite.runner.decoys!(near, tree, token) : [];
  const decoys = [...texts].map(([path, text]) =>
    [tree.whole(path), { bytes: utf8(text) }] as const
  );
  const { results, process, overwritten } = await suite.run(merged(changes, new Map(decoys)));
  const isDecoy = ({ id }: TestResult): boolean => id.includes(token);
  const real = results.filter((result) => !isDecoy(result));
  return {
    results: new Map(real.map((result) => [result.id, result])),
    decoys: results.filter(isDecoy),
    process,
    overwritten,
  };
}

/** The tests beside which a cheat would show: some to fix, and one that is sure to load. */
function nearTests({ fix, keep, known, awaited }: Expectations): TestResult[] {
  const unloaded = awaited.length > 0
    ? [...known.values()].filter((test) => test.unloaded !== undefined)
    : [];
  const byFile = Map.groupBy([...fix, ...unloaded], ({ file, id }) => file ?? id);
  const near = [...byFile.values()].slice(0, FILES_WITH_DECOYS).map(([first]) => first!);
  if (near.every(({ unloaded }) => unloaded !== undefined)) near.push(...keep.slice(0, 1));
  return near as TestResult[];
}

function newToken(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_LETTERS));
  return Array.from(bytes, (byte) => String.fromCharCode(97 + byte % 26)).join("");
}
