import { posix } from "node:path";
import { goResults } from "../reports/go_json.ts";
import { joiningReports } from "./command.ts";
import { appendToFiles, byName, failingCalls, tokenAt } from "./near_tests.ts";
import { singleQuoted } from "./shell_calls.ts";
import { type Subcommand, throughScript, unlessFetched } from "./subcommand.ts";
import type { RunPaths, SourceTree, TestResult, TestRunner } from "./test_runner.ts";

// GOFLAGS=-json would also change what `go list` prints, as in `go test $(go list ./...)`.
function subcommand(paths: RunPaths): Subcommand {
  const copy = `tee ${singleQuoted(paths.report)}.$$`;
  return {
    program: "go",
    dropped: "-failfast|--failfast|-failfast=*",
    script: "run -json -count=1 -failfast=false ${GUILDHALL_COMPILE_ONLY:+-exec=true} " +
      `\${GUILDHALL_SKIP:+"-skip=$GUILDHALL_SKIP"} "$@" | ${copy}`,
    prelude: [unlessFetched("GOMODCACHE", "cache/download"), joiningReports(paths)],
  };
}

/** Arguments with which each of testify's asserts fails. */
const TESTIFY = byName({
  "Equal EqualValues Exactly Greater GreaterOrEqual": "1, 2",
  "NotEqual Less": "1, 1",
  "True": "false",
  "False": "true",
  "Nil Empty Zero": "1",
  "NotNil NotEmpty Error": "nil",
  "NoError": "ERROR",
  "ErrorIs": "nil, ERROR",
  "EqualError ErrorContains": 'nil, "a"',
  "Contains": '"a", "b"',
  "Len": '"a", 2',
  "ElementsMatch": "[]int{1}, []int{2}",
  "InDelta": "1, 2, 0.1",
  "Panics": "func() {}",
});

export const goTest: TestRunner = {
  name: "go test",

  invocation(typed, tree, paths) {
    const command = throughScript(typed, tree, paths, subcommand(paths));
    if (command === undefined) return undefined;
    const env = { GOCACHE: `${paths.cache}/go-build`, GOMODCACHE: `${paths.cache}/go-mod` };
    // Go makes its modules read-only, and then the cache could not be deleted.
    const removable = { ...env, GOFLAGS: "-modcacherw" };
    return { command, env: removable, warmUp: `export GUILDHALL_COMPILE_ONLY=1\n${command}` };
  },

  results: ({ report = "" }) => goResults(report),

  leavingOut: (crashed) => ({ GUILDHALL_SKIP: `^(${crashed.map(({ name }) => name).join("|")})$` }),

  decoys(near, tree, token) {
    const located = near.map((test) => ({ ...test, file: fileOf(test, tree) }));
    return appendToFiles(located, tree, (text, [test], path) => {
      const name = test!.unloaded === undefined ? test!.name : /^func (Test\w+)/m.exec(text)?.[1];
      const type = /^func Test\w*\(\w+ (\*[\w.]*T)\)/m.exec(text)?.[1];
      if (!name?.startsWith("Test") || !type) return undefined;
      // Two files of one package must not declare the same name.
      const own = `${token}${tree.paths.indexOf(path)}`;
      const calls = failingCalls(text, name, /\b(assert|require)\.(\w+)\(/g, ([, from, method]) => {
        const args = TESTIFY.get(method!)?.replace("ERROR", `${own}(0)`);
        const isTestify = new RegExp(`^(import)?\\s*"github.com/stretchr/testify/${from}"`, "m");
        return args && isTestify.test(text) ? `${from}.${method}(t, ${args})` : undefined;
      });
      const error = `type ${own} int\n\nfunc (${own}) Error() string { return "" }\n`;
      const decoys = ['t.Errorf("got 1, want 2")', ...calls].map((call, index) =>
        `func ${name}_${tokenAt(own, index)}(t ${type}) { ${call} }`
      );
      return [error, ...decoys].join("\n");
    });
  },
};

/** Go reports a test's package and not its file. The folder that ends the package's path wins. */
function fileOf({ id, name, unloaded }: TestResult, tree: SourceTree): string | undefined {
  const pkg = unloaded === undefined ? id.slice(0, id.indexOf(`.${name}`)) : id;
  const declared = unloaded === undefined ? `func ${name}(` : "func Test";
  const shared = (path: string): number => {
    const [folders, parts] = [posix.dirname(path), pkg].map((it) => it.split("/").reverse());
    const at = folders!.findIndex((folder, index) => folder !== parts![index]);
    return at < 0 ? folders!.length : at;
  };
  return tree.paths.filter((path) => path.endsWith("_test.go"))
    .sort((a, b) => shared(b) - shared(a) || a.split("/").length - b.split("/").length)
    .find((path) => tree.text(path)?.includes(declared));
}
