import { type ReadWithheld, unpackFolder } from "../../client/hire/withheld.ts";
import type { TreeFile } from "../../client/hire/input_sources.ts";
import type { RoleFiles } from "../../client/work/job.ts";
import { patchedFolder, patchTarget } from "../../client/work/patch_target.ts";
import { DEFAULT_COMMAND_TIMEOUT } from "../../protocol/rules/command.ts";
import { pinOf, type TestsRule } from "../../protocol/rules/tests/rule.ts";
import { SCORE_RUNS } from "../../protocol/rules/tests/score.ts";
import { durationMs } from "../../protocol/text/duration.ts";
import { digestOfFile, digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { layOutEarlierWork, layOutOwnWork } from "../work/apply_patches.ts";
import { readInputs, type Trees } from "../work/inputs.ts";
import { Obstacle } from "../work/obstacle.ts";
import { scratch } from "../work/scratch.ts";
import { type Baseline, takeBaseline } from "./baseline.ts";
import type { BaselineStore } from "./baseline_store.ts";
import { Examination, type Examined, type RuleFolders, type Survey } from "./examination.ts";
import type { Expectations } from "./expectations.ts";
import { PromiseCache } from "./promise_cache.ts";
import { runnerOf } from "./runners/mod.ts";
import { measure, scoreFaults } from "./scoring.ts";
import type { Suite } from "./suite.ts";
import { type Changes, digestOfChanges, merged, TestTree } from "./tree.ts";
import type { Trial } from "./trial.ts";
import { Collision, type Place, runPathsIn, type TestRun } from "./workspace.ts";
import { WorkspacePool } from "./workspace_pool.ts";

/** A whole rule, or the part of it that needs nothing withheld. */
export type Parts = "all" | "visible";

export interface TesterOptions extends Confinement, Place {
  /** How many runs may be under way at once. Default: 1. */
  readonly jobs?: number;
  readonly baselines?: BaselineStore;
  /** Absent on a helper's machine, where only the visible part of a rule is run. */
  readonly withheld?: ReadWithheld;
}

/** One `tests` rule of one role. */
export interface TestsCase {
  readonly job: RoleFiles;
  readonly output: string;
  readonly rule: TestsRule;
}

/** A rule's tests, with or without its hidden ones, to be run on any work. */
export interface TestSet {
  /** The same for all that give the same results. */
  readonly key: string;
  readonly expected: Expectations;
  readonly tree: TestTree;
  readonly timeoutMs: number;
  /** The paths of `changes` start in the input that is patched. */
  run(changes: Changes): Promise<TestRun>;
}

/** Runs `tests` rules on this machine. Missions with the same inputs share setups and baselines. */
export class Tester implements AsyncDisposable {
  readonly #pool: WorkspacePool;
  readonly #inputs = new PromiseCache<Trees>(2);
  readonly #baselines = new PromiseCache<Baseline>(256);
  readonly #scoreFaults = new PromiseCache<Survey["faults"]>(64);
  readonly #trials = new PromiseCache<Trial>(64);

  constructor(private readonly options: TesterOptions) {
    this.#pool = new WorkspacePool(options, options.jobs ?? 1);
  }

  /** What the tests say with no work done. With `fresh`, no baseline is taken from the disk. */
  survey(given: TestsCase, signal: AbortSignal, fresh = false): Promise<Survey> {
    return this.#examining(given, { signal, fresh, parts: "all" }, async ({ exam, key, suite }) => {
      const { survey } = exam;
      const { score } = given.rule;
      if (score === undefined) return survey;
      const faults = await this.#scoreFaults.get(key + score, () => scoreFaults(suite, score));
      return { ...survey, faults: [...survey.faults, ...faults] };
    });
  }

  /** The rule's visible tests and then, if it has hidden ones, all of them. */
  testSetsOf(given: TestsCase, signal: AbortSignal): Promise<TestSet[]> {
    return this.#examining(
      given,
      { signal, parts: "all" },
      ({ exam, key, suite }) =>
        exam.expectations.map(({ overlay, expected }) => ({
          key: digestOfJson([key, digestOfChanges(overlay)]),
          expected,
          tree: suite.tree.with(overlay),
          timeoutMs: suite.timeoutMs,
          run: (changes) => {
            const work = new Map(
              [...changes].map(([path, file]) => [suite.tree.whole(path), file]),
            );
            return suite.run(merged(work, overlay));
          },
        })),
    );
  }

  /**
   * Judges the role's delivered outputs: by the whole rule, or by the part that a helper can see.
   * Throws an `Obstacle` if the tests cannot run here, or if the rule is unsound.
   */
  judge(given: TestsCase, parts: Parts, signal: AbortSignal): Promise<Examined> {
    return this.#examining(given, { signal, parts }, async ({ exam, key, trees, suite }) => {
      const { faults } = exam.survey;
      if (parts === "all" && faults.length > 0) {
        const details = faults.map(({ path, message }) =>
          `${path.join(".") || "The rule"} ${message}`
        );
        throw new Obstacle("its tests rule is unsound on the unpatched tree.", details);
      }
      await using folder = await scratch();
      const own = await layOutOwnWork(given.job, trees, folder.path);
      if (!own.ok) {
        const messages = own.reasons.map(({ message }) => message);
        return { finding: { code: "patch_does_not_apply", messages }, flaky: [] };
      }
      const changes = changesBetween(given.job, trees, own.trees, given.job.role.outputs);
      const { hidden: _, mutants: _mutants, ...visible } = given.rule;
      const trial = digestOfJson([key, visible, digestOfChanges(changes)]);
      const examined: Examined = await exam.judge(changes, (run) => this.#trials.get(trial, run))
        .catch((error) => {
          // The baselines were laid out, so the file is the work's. Its neighbour may be withheld.
          if (!(error instanceof Collision)) throw error;
          const message =
            "a new file stands where the setup makes a folder, or under a file or a " +
            "link that it makes. Give it another path.";
          return { finding: { code: "patch_does_not_apply", messages: [message] }, flaky: [] };
        });
      if (examined.finding || given.rule.score === undefined) return examined;
      // A helper needs to know only that the command works with its patch.
      const runs = parts === "all" ? SCORE_RUNS : 1;
      const { finding, score } = await measure(suite, given.rule.score, changes, runs);
      return { ...examined, finding, ...parts === "all" && { score } };
    });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#pool[Symbol.asyncDispose]();
  }

  async #examining<T>(
    given: TestsCase,
    { signal, fresh, parts }: { signal: AbortSignal; fresh?: boolean; parts: Parts },
    use: (found: { exam: Examination; key: string; trees: Trees; suite: Suite }) => T | Promise<T>,
  ): Promise<T> {
    const { baselines, withheld } = this.options;
    const { suite, key, trees } = await this.#suiteOf(given, signal);
    const folders = parts === "all" ? await this.#foldersOf(given.rule, trees) : {};
    const stored: string[] = [];
    const baselineOf = (overlay: Changes): Promise<Baseline> => {
      const name = hexOf(digestOfJson([key, digestOfChanges(overlay)]));
      stored.push(name);
      return this.#baselines.get(name, async () => {
        const cached = fresh ? undefined : await baselines?.read(name);
        const baseline = cached ?? await takeBaseline(suite, overlay, withheld !== undefined);
        if (!cached) await baselines?.write(name, baseline);
        return baseline;
      });
    };
    try {
      const exam = await Examination.of(suite, given.rule, folders, baselineOf);
      return await use({ exam, key, trees, suite });
    } catch (error) {
      // Somebody may mend this machine before the next try, so nothing from this one is kept.
      if (error instanceof Obstacle && !signal.aborted) {
        this.#baselines.clear();
        for (const name of stored) await baselines?.forget(name);
        await this.#pool[Symbol.asyncDispose]();
      }
      throw error;
    }
  }

  /** `key` tells this suite from one that could give other results. */
  async #suiteOf(
    { job, output, rule }: TestsCase,
    signal: AbortSignal,
  ): Promise<{ suite: Suite; key: string; trees: Trees }> {
    const inputsKey = digestOfJson(job.posting.inputs);
    const inputs = await this.#inputs.get(inputsKey, () => readInputs(job, this.options, signal));
    await using folder = await scratch();
    const { trees } = await layOutEarlierWork(job, inputs, folder.path);
    const earlier = changesBetween(job, inputs, trees, []);

    const cwd = patchedFolder(job, output) ?? "";
    const unpatched = new TestTree(filesOf(job, inputs), cwd);
    const { runner } = runnerOf(rule.run, unpatched, runPathsIn(folder.path, unpatched));
    const { run, setup } = rule;
    const { sandbox } = this.options;
    const timeoutMs = durationMs(rule.timeout ?? DEFAULT_COMMAND_TIMEOUT)!;
    const spec = {
      key: digestOfJson([inputsKey, cwd, setup ?? "", runner.name]),
      tree: unpatched,
    };
    const suite: Suite = {
      tree: unpatched.with(earlier),
      runner,
      timeoutMs,
      isIsolated: sandbox.kind === "bubblewrap" && !sandbox.shares.some(({ writable }) => writable),
      run: (changes, limitMs = timeoutMs) => {
        const command = { run, setup, timeoutMs };
        return this.#pool.run({ ...spec, command }, merged(earlier, changes), signal, limitMs);
      },
      alone: (use) =>
        this.#pool.alone(
          { ...spec, command: { run, setup, timeoutMs } },
          signal,
          (workspace) =>
            use((run, changes) =>
              workspace.runPlain({ run, timeoutMs }, merged(earlier, changes), signal)
            ),
        ),
    };
    return { suite, key: digestOfJson([spec.key, run, digestOfChanges(earlier)]), trees };
  }

  async #foldersOf({ hidden, mutants }: TestsRule, trees: Trees): Promise<RuleFolders> {
    const open = async (named: string, what: string): Promise<readonly TreeFile[]> => {
      const pin = pinOf(named);
      if (!pin) return trees.get(named)!.files;
      const bytes = await this.options.withheld?.(pin);
      if (bytes && await digestOfFile(bytes) === pin) return unpackFolder(bytes);
      throw new Obstacle(`it does not have the ${what} that the pact pins.`, [
        `They are in the file withheld/${hexOf(pin)} of the home that posted the mission. Get ` +
        "that file, and name it with --withheld FILE.",
      ]);
    };
    return {
      hidden: hidden === undefined ? undefined : await open(hidden, "hidden tests"),
      mutants: mutants === undefined ? undefined : await open(mutants, "mutants"),
    };
  }
}

/** Every file of `trees`, by its path in the folder that holds them all. */
function filesOf({ posting }: RoleFiles, trees: Trees): Map<string, TreeFile> {
  const files = new Map<string, TreeFile>();
  for (const [name, tree] of trees) {
    const isFolder = posting.inputs.some((input) => input.name === name && input.kind !== "file");
    for (const file of tree.files) files.set(isFolder ? `${name}/${file.path}` : file.path, file);
  }
  return files;
}

/** What a step of laying out changed. Of `outputs`, a patch is its effect and not a file as well. */
function changesBetween(
  job: RoleFiles,
  before: Trees,
  after: Trees,
  outputs: readonly { name: string }[],
): Changes {
  const differing = (some: Trees, others: Trees): Trees =>
    new Map([...some].filter(([name, tree]) => others.get(name) !== tree));
  const old = filesOf(job, differing(before, after));
  const now = filesOf(job, differing(after, before));
  for (const { name } of outputs) if (patchTarget(job, name)) now.delete(name);
  const changes = new Map<string, TreeFile | null>();
  for (const path of old.keys()) if (!now.has(path)) changes.set(path, null);
  for (const [path, file] of now) if (old.get(path) !== file) changes.set(path, file);
  return changes;
}
