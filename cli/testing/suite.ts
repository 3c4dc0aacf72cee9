import type { RunResult } from "../sandbox/run.ts";
import type { TestRunner } from "./runners/test_runner.ts";
import type { Changes, TestTree } from "./tree.ts";
import type { TestRun } from "./workspace.ts";

/** One rule's tests, on the tree that a role starts from. */
export interface Suite {
  /** The inputs, with the accepted work of earlier roles. */
  readonly tree: TestTree;
  readonly runner: TestRunner;
  readonly timeoutMs: number;
  /** Whether runs that are under way at once share no port and no file that they can write. */
  readonly isIsolated: boolean;
  /** Runs the tests on that tree with `changes` made. */
  run(changes: Changes, timeoutMs?: number): Promise<TestRun>;
  /** Has `use` run a command as it is written, while nothing else runs. */
  alone<T>(
    use: (run: (command: string, changes: Changes) => Promise<RunResult>) => Promise<T>,
  ): Promise<T>;
}
