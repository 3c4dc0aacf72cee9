import { cargoTest } from "./cargo.ts";
import { denoTest } from "./deno.ts";
import { generic } from "./generic.ts";
import { goTest } from "./go.ts";
import { jest } from "./jest.ts";
import { nodeTest } from "./node_runner.ts";
import { pytest } from "./pytest.ts";
import type { Invocation, RunPaths, SourceTree, TestRunner } from "./test_runner.ts";
import { vitest } from "./vitest.ts";

const KNOWN_RUNNERS: readonly TestRunner[] = [
  pytest,
  nodeTest,
  vitest,
  jest,
  denoTest,
  goTest,
  cargoTest,
];

/**
 * The runner that `command` runs, and how to run it. A command that runs no known runner, or more
 * than one, is run as it is and must report by itself: one runner's results would hide the other's.
 */
export function runnerOf(
  command: string,
  tree: SourceTree,
  paths: RunPaths,
): { runner: TestRunner; invocation: Invocation } {
  const found = KNOWN_RUNNERS.flatMap((runner) => {
    const invocation = runner.invocation(command, tree, paths);
    return invocation ? [{ runner, invocation }] : [];
  });
  return found.length === 1 ? found[0]! : { runner: generic, invocation: { command } };
}
