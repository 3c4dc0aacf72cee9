import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type JunitCase, junitCases } from "../reports/junit.ts";
import { withMessage } from "../reports/limits.ts";
import { joiningReports } from "./command.ts";
import { javascriptDecoys } from "./javascript_decoys.ts";
import { singleQuoted } from "./shell_calls.ts";
import { throughScript, unlessFetched } from "./subcommand.ts";
import type { SourceTree, TestResult, TestRunner } from "./test_runner.ts";

const TYPE_CHECK = "deno check";

// One type error would stop every test, so the types are checked apart, and count as one test.
function script(report: string): string {
  return `report=${singleQuoted(report)}.$$
case " $* " in *" --no-check"*) run --junit-path="$report" "$@"; exit;; esac
run --no-run "$@" || failure='<failure message="The types do not check."/>'
(for arg; do shift; case $arg in --check|--check=*) ;; *) set -- "$@" "$arg";; esac; done
run --no-check --junit-path="$report" "$@"); status=$?
[ -s "$report" ] && echo "<testcase name='${TYPE_CHECK}'>$failure</testcase>" >>"$report"
exit $status`;
}

export const denoTest: TestRunner = {
  name: "deno test",

  invocation(typed, tree, paths) {
    const command = throughScript(typed, tree, paths, {
      program: "deno",
      dropped: "--fail-fast|--fail-fast=*|--junit-path=*|--reporter=junit|--watch",
      script: script(paths.report),
      prelude: [
        `[ -e "$DENO_DIR/npm" ] || ${unlessFetched("DENO_DIR", "remote")}`,
        joiningReports(paths),
      ],
    });
    return command === undefined
      ? undefined
      : { command, env: { DENO_DIR: `${paths.cache}/deno` } };
  },

  results({ report = "", log }) {
    const text = stripVTControlCharacters(log);
    const results = junitCases(report).map(resultOf);
    if (results.length === 0) {
      // Deno resolves every file's imports before it runs any.
      const error = /^error: (?:Module not found|SyntaxError|The module's source).*/m.exec(text);
      const whole = { id: "deno test", name: "deno test", unloaded: "" };
      return error ? [{ ...whole, status: "fail", ...withMessage(error[0]) }] : [];
    }
    // The report leaves out a file that throws outside its tests.
    const thrown = text.matchAll(/^(\S+) \(uncaught error\)\n(error: .*)/gm);
    return results.concat([...thrown].map(([, path, why]): TestResult => {
      const file = posix.normalize(path!);
      const rest = { id: file, name: file, file, unloaded: `${file} > ` };
      return { ...rest, status: "fail", ...withMessage(why) };
    }));
  },

  decoys(near, tree, token) {
    const located = near.map((test) => ({ ...test, file: fileOf(test, tree) }));
    return javascriptDecoys(located, tree, token, "deno");
  },
};

/** Deno names the file that called it, which for `describe` and `it` is their library's. */
function fileOf({ file, name }: TestResult, tree: SourceTree): string | undefined {
  const tests = tree.paths.filter((path) => /(^|[/._])test\.m?[jt]sx?$|__tests__\//.test(path));
  return file === undefined ? undefined : tests.find((path) => `/${path}`.endsWith(`/${file}`)) ??
    tests.find((path) => tree.text(path)?.includes(name)) ?? file;
}

function resultOf({ suites: [suite], name, status, summary }: JunitCase): TestResult {
  if (suite === undefined) return { id: name, name, status, ...withMessage(summary) };
  const file = posix.normalize(suite);
  const last = name.split(" > ").at(-1)!;
  return { id: `${file} > ${name}`, name: last, file, status, ...withMessage(summary) };
}
