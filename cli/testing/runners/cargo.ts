import { posix } from "node:path";
import { cargoResults } from "../reports/cargo_text.ts";
import { appendToFiles, byName, failingCalls, tokenAt } from "./near_tests.ts";
import { type Subcommand, throughScript, unlessFetched } from "./subcommand.ts";
import type { SourceTree, TestResult, TestRunner } from "./test_runner.ts";

const SUBCOMMAND: Subcommand = {
  program: "cargo",
  // These change the lines that are read, or mix the tests' own output into them.
  dropped: "-q|--quiet|-v|-vv|--verbose|--nocapture|--no-capture|--color=*|--no-fail-fast",
  script: "unset RUST_TEST_NOCAPTURE; export CARGO_TERM_COLOR=never CARGO_TERM_QUIET=false\n" +
    'run --no-fail-fast ${GUILDHALL_COMPILE_ONLY:+--no-run} "$@"',
  prelude: [
    `[ -e "$CARGO_HOME/git" ] || ${unlessFetched("CARGO_HOME", "registry")}`,
    // Cargo trusts modification times, and would take an older file for the one that it last built.
    "find . -name .git -prune -o -type f -exec touch -c {} +",
  ],
};

const MACROS = byName({ assert: "1 > 2", assert_eq: "1, 2", assert_ne: "1, 1" });

export const cargoTest: TestRunner = {
  name: "cargo test",

  invocation(typed, tree, paths) {
    const command = throughScript(typed, tree, paths, SUBCOMMAND);
    if (command === undefined) return undefined;
    const env = { CARGO_HOME: `${paths.cache}/cargo`, CARGO_TARGET_DIR: `${paths.cache}/target` };
    return { command, env, warmUp: `export GUILDHALL_COMPILE_ONLY=1\n${command}` };
  },

  results: ({ log }) => cargoResults(log),

  decoys(near, tree, token) {
    const located = near.map((test) => ({ ...test, file: fileOf(test, tree) }));
    return appendToFiles(located, tree, (text, [test]) => {
      const name = test!.unloaded === undefined ? test!.name : TEST.exec(text)?.[1];
      if (name === undefined || !/^\w+$/.test(name)) return undefined;
      const calls = failingCalls(
        text,
        `fn ${name}(`,
        /\b(assert\w*)!/g,
        ([, macro]) => MACROS.has(macro!) ? `${macro}!(${MACROS.get(macro!)})` : undefined,
      );
      return ['panic!("1 != 2")', ...calls].map((call, index) =>
        `#[test]\nfn ${name}_${tokenAt(token, index)}() { ${call}; }`
      ).join("\n");
    });
  },
};

const TEST = /#\[test\]\s*fn (\w+)/;

/** Cargo names the root file of a test's crate, and the test may be in any module below it. */
function fileOf({ id, name, file, unloaded }: TestResult, tree: SourceTree): string | undefined {
  if (file === undefined && unloaded !== "") return undefined;
  const words = new Set(id.split(/\W+/));
  const shared = (path: string): number =>
    path.replaceAll("-", "_").split(/\W+/).filter((word) => words.has(word)).length;
  return tree.paths.filter((path) => posix.extname(path) === ".rs" && !path.startsWith("vendor/"))
    .sort((a, b) => shared(b) - shared(a))
    .find((path) => {
      const text = tree.text(path) ?? "";
      return unloaded === undefined ? text.includes(`fn ${name}(`) : TEST.test(text);
    });
}
