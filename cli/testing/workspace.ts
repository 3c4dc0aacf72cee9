import { join } from "node:path";
import { isRefusal } from "../../protocol/errors.ts";
import { readInside } from "../files/confined_access.ts";
import { applyChanges } from "../files/write_folder.ts";
import type { Sandbox } from "../sandbox/kinds.ts";
import { runCommand, type RunOptions, type RunResult } from "../sandbox/run.ts";
import { expectRan, howItEnded, Obstacle, TEST_OUTPUT_BYTES } from "../work/obstacle.ts";
import { removeTree } from "../work/scratch.ts";
import { pastCrashes } from "./crashes.ts";
import { expectedDataOf, type Overwritten, overwrittenIn } from "./expected_data.ts";
import { ResettableFolder } from "./resettable_folder.ts";
import { runnerOf } from "./runners/mod.ts";
import type { RunPaths, TestResult } from "./runners/test_runner.ts";
import type { Changes, TestTree } from "./tree.ts";

const OWN_FOLDER = ".guildhall-run";
const REPORT = `${OWN_FOLDER}/report.xml`;
/** Inputs are dated this far back, so that no cache takes a patched file for the one it compiled. */
const BACKDATE_MS = 60_000;

/** Where tests run. */
export interface Place extends Pick<RunOptions, "onBlocked"> {
  readonly sandbox: Sandbox;
}

export interface TestCommand {
  readonly run: string;
  readonly setup?: string;
  readonly timeoutMs: number;
}

export interface TestRun {
  readonly results: readonly TestResult[];
  readonly process: RunResult;
  readonly ms: number;
  readonly overwritten: Overwritten;
}

/** A file stands where the setup made a folder, or under a file or a link that it made. */
export class Collision extends Obstacle {}

export function runPathsIn(folder: string, { cwd }: TestTree): RunPaths {
  return {
    cwd: join(folder, cwd),
    report: join(folder, REPORT),
    cache: join(folder, OWN_FOLDER, "cache"),
  };
}

/** The inputs on disk, set up once. Each run starts from that state, whatever the last one left. */
export class Workspace implements AsyncDisposable {
  readonly #folder: string;
  readonly #paths: RunPaths;
  readonly #expectedData: readonly string[];
  /** Every input is dated before this. */
  readonly #openedAt = new Date(Date.now() - BACKDATE_MS / 2);
  #resettable: ResettableFolder | undefined;
  /** What the last run's changes wrote, or `undefined` if nothing has run since the last reset. */
  #written: string[] | undefined;

  private constructor(
    private readonly root: string,
    private readonly tree: TestTree,
    private readonly place: Place,
  ) {
    this.#folder = join(root, "inputs");
    this.#paths = runPathsIn(this.#folder, tree);
    this.#expectedData = expectedDataOf(tree);
  }

  /** Throws an `Obstacle` if the setup fails. No helper's file is there while the network is. */
  static async open(
    tree: TestTree,
    place: Place,
    command: TestCommand,
    signal: AbortSignal,
  ): Promise<Workspace> {
    const root = await Deno.realPath(await Deno.makeTempDir({ prefix: "guildhall-tests-" }));
    await using cleanUp = new AsyncDisposableStack();
    const workspace = cleanUp.use(new Workspace(root, tree, place));
    await workspace.#setUp(command, signal);
    cleanUp.move();
    return workspace;
  }

  /** Runs the tests with `changes` made, and with no network. */
  async run(command: TestCommand, changes: Changes, signal: AbortSignal): Promise<TestRun> {
    const first = await this.#runOnce(command, changes, signal, {});
    const { leavingOut } = runnerOf(command.run, this.tree, this.#paths).runner;
    if (!leavingOut) return first;
    const results = await pastCrashes(first.results, async (crashed) => {
      const next = await this.#runOnce(command, changes, signal, leavingOut(crashed));
      return next.process.ended === "exit" ? next.results : undefined;
    });
    return { ...first, results };
  }

  async #runOnce(
    command: TestCommand,
    changes: Changes,
    signal: AbortSignal,
    env: Record<string, string>,
  ): Promise<TestRun> {
    await this.#startFrom(changes);
    const options = this.#options(command, signal);
    const { runner, invocation } = runnerOf(command.run, this.tree, this.#paths);
    const log: string[] = [];
    const beganAt = performance.now();
    const process = await runCommand(this.place.sandbox, {
      ...options,
      env: { ...options.env, ...env },
      command: invocation.command,
      network: false,
      onOutput: (text) => log.push(text),
    });
    const ms = performance.now() - beganAt;
    expectRan(process);
    const output = { report: await this.#report(), log: log.join("") };
    const results = process.ended === "exit" ? runner.results(output, this.#paths) : [];
    const watched = this.#expectedData.filter((path) => !changes.has(this.tree.whole(path)));
    const overwritten = await overwrittenIn(this.#folder, this.tree, watched, this.#openedAt);
    return { results: withDistinctIds(results), process, ms, overwritten };
  }

  /** As `run`, for a command that is no test runner, and so is run as it is written. */
  async runPlain(command: TestCommand, changes: Changes, signal: AbortSignal): Promise<RunResult> {
    await this.#startFrom(changes);
    const options = { ...this.#options(command, signal), command: command.run, network: false };
    const process = await runCommand(this.place.sandbox, { ...options, env: {} });
    expectRan(process);
    return process;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return removeTree(this.root);
  }

  async #startFrom(changes: Changes): Promise<void> {
    if (this.#written) await this.#resettable!.reset(this.#written);
    this.#written = [...changes.keys()];
    await applyChanges(this.#folder, changes).catch((error) => {
      if (!isRefusal(error, "invalid_input")) throw error;
      throw new Collision("a file cannot be laid over what the setup made.", [error.message]);
    });
  }

  async #setUp(command: TestCommand, signal: AbortSignal): Promise<void> {
    await applyChanges(this.#folder, this.tree.files);
    const earlier = new Date(this.#openedAt.getTime() - BACKDATE_MS / 2);
    for (const [path, { link }] of this.tree.files) {
      if (!link) Deno.utimeSync(join(this.#folder, path), earlier, earlier);
    }
    await Deno.mkdir(this.#paths.cache, { recursive: true });
    const options = this.#options(command, signal);
    if (command.setup !== undefined) {
      const setup = { ...options, command: command.setup, network: true };
      const result = await runCommand(this.place.sandbox, setup);
      if (result.code !== 0) {
        throw new Obstacle(`setup ${howItEnded(result, command.timeoutMs)}.`, result);
      }
    }
    const { warmUp } = runnerOf(command.run, this.tree, this.#paths).invocation;
    if (warmUp) {
      await runCommand(this.place.sandbox, { ...options, command: warmUp, network: false });
    }
    // A report that the setup left would pass for that of any run which wrote none.
    if (await this.#report() !== undefined) await removeTree(this.#paths.report);
    this.#resettable = await ResettableFolder.of(this.#folder, join(this.root, "copy"));
  }

  #options(
    { run, timeoutMs }: TestCommand,
    signal: AbortSignal,
  ): Omit<RunOptions, "command" | "network"> {
    const { env } = runnerOf(run, this.tree, this.#paths).invocation;
    return {
      folder: this.#folder,
      cwd: this.tree.cwd || undefined,
      env: { ...env, GUILDHALL_REPORT: this.#paths.report },
      maxOutputBytes: TEST_OUTPUT_BYTES,
      onBlocked: this.place.onBlocked,
      timeoutMs,
      signal,
    };
  }

  /** One that is too large, or is a link, is no report. */
  async #report(): Promise<string | undefined> {
    try {
      const bytes = await readInside(this.#folder, REPORT, TEST_OUTPUT_BYTES);
      return bytes && new TextDecoder().decode(bytes);
    } catch (error) {
      if (isRefusal(error, "invalid_input", "too_large")) return undefined;
      throw error;
    }
  }
}

function withDistinctIds(results: readonly TestResult[]): TestResult[] {
  const seen = new Map<string, number>();
  return results.map((result) => {
    const count = (seen.get(result.id) ?? 0) + 1;
    seen.set(result.id, count);
    return count === 1 ? result : { ...result, id: `${result.id} #${count}` };
  });
}
