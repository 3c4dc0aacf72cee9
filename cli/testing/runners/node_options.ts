import { findCalls, joiningReports, type RunnerCall, withPrelude } from "./command.ts";
import { type Edit, insertAfter, singleQuoted } from "./shell_calls.ts";
import type { Invocation, RunPaths, SourceTree } from "./test_runner.ts";

/** A module that Node can import with no file, written so that NODE_OPTIONS takes it as one word. */
export function moduleUrl(source: string): string {
  return `data:text/javascript,${encodeURIComponent(source)}`;
}

/** A line of shell that adds `options` to those of every Node process. */
export function addingNodeOptions(options: string): string {
  return `export GUILDHALL_NODE_OPTIONS=${singleQuoted(options)}; ` +
    `export NODE_OPTIONS="$NODE_OPTIONS $GUILDHALL_NODE_OPTIONS"`;
}

/** Keeps the added options in a call that sets NODE_OPTIONS afresh. */
export function keepNodeOptions({ words }: RunnerCall): Edit[] {
  return words.filter(({ text }) => /^NODE_OPTIONS=(?!.*\$\{?NODE_OPTIONS)/.test(text))
    .map((word) => insertAfter(word, `" $GUILDHALL_NODE_OPTIONS"`));
}

/** A test runner that is a Node program. */
export interface NodeProgram {
  /** Matches the path of its entry. */
  readonly entry: RegExp;
  /** Matches the flags to leave out, with their values, each argument followed by a newline. */
  readonly dropped: RegExp;
  /** The flags to add. The path of the report is appended to the last. */
  readonly added: readonly string[];
}

/**
 * Runs `typed` so that `program` gets other flags, through whichever scripts start it: every Node
 * process first loads a module that does nothing unless the process is that program.
 */
export function withProgramFlags(
  typed: string,
  tree: SourceTree,
  paths: RunPaths,
  { entry, dropped, added }: NodeProgram,
): Invocation | undefined {
  const { calls, command } = findCalls(typed, tree, {
    starts: ([program]) => entry.test(`/${program!.replace(/@.*/, "")}`),
    edit: keepNodeOptions,
  });
  if (calls.length === 0) return undefined;
  const preload = `const { argv, env, pid } = process;
if (${entry}.test(argv[1])) {
  env.NODE_OPTIONS = env.NODE_OPTIONS.replaceAll(env.GUILDHALL_NODE_OPTIONS, "");
  const kept = (argv.splice(2).join("\\n") + "\\n").replace(${dropped}, "").split("\\n").filter(Boolean);
  const added = ${JSON.stringify(added)};
  added.push(added.pop() + ${JSON.stringify(paths.report)} + "." + pid);
  kept.splice(kept.includes("--") ? kept.indexOf("--") : kept.length, 0, ...added);
  argv.push(...kept);
}`;
  const options = addingNodeOptions(`--import=${moduleUrl(preload)}`);
  return { command: withPrelude([joiningReports(paths), options], command) };
}
