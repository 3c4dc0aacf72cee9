import { findCalls, withPrelude } from "./command.ts";
import { singleQuoted } from "./shell_calls.ts";
import type { RunPaths, SourceTree } from "./test_runner.ts";

/** A runner that is the `test` subcommand of a toolchain, and that no variable can give flags. */
export interface Subcommand {
  readonly program: string;
  /** A shell `case` pattern for the arguments to leave out. */
  readonly dropped: string;
  /** Shell in which `run` starts the subcommand, and `"$@"` is the arguments that followed it. */
  readonly script: string;
  /** Lines of shell to run before the command. */
  readonly prelude: readonly string[];
}

/**
 * The command with each call of the subcommand going through `script`. For calls in a Makefile or a
 * shell file, a stand-in for the program comes first on the PATH. `undefined` if there is no call.
 */
export function throughScript(
  typed: string,
  tree: SourceTree,
  { cache }: RunPaths,
  { program, dropped, script, prelude }: Subcommand,
): string | undefined {
  const [folder, wrapper] = [
    singleQuoted(`${cache}/bin`),
    singleQuoted(`${cache}/bin/${program}-test`),
  ];
  const { calls, command } = findCalls(typed, tree, {
    starts: ([name, first = "", second, third]) =>
      name === program && (first === "-C" ? third : first[0] === "+" ? second : first) === "test",
    edit: ({ args }) => [{ start: args[0]!.start, end: args[0]!.start, text: `${wrapper} ` }],
  });
  if (calls.length === 0) return undefined;
  const wrapping = `#!/bin/sh
PATH=$(printf %s "$PATH" | tr : '\\n' | grep -vxF ${folder} | paste -sd: -)
program=$1; shift
case "$1 $3" in "test "*|+*|"-C test") ;; *) exec "$program" "$@";; esac
case "$1 $2" in "-C "*) cd "$2" || exit; shift 2;; "test -C") cd "$3" || exit; shift 3; set -- test "$@";;
  +*" test") toolchain=$1; shift;; +*) exec "$program" "$@";; esac
shift
for arg; do shift; case $arg in ${dropped}) ;; *) set -- "$@" "$arg";; esac; done
run() { "$program" $toolchain test "$@"; }
${script}`;
  const standIn = `#!/bin/sh\nexec ${wrapper} ${program} "$@"`;
  return withPrelude([
    `mkdir -p ${folder}; printf '%s\\n' ${singleQuoted(wrapping)} >${wrapper}`,
    `printf '%s\\n' ${singleQuoted(standIn)} >${folder}/${program}; chmod +x ${folder}/*`,
    ...calls.some(({ editable }) => !editable) ? [`PATH=${folder}:$PATH`] : [],
    ...prelude,
  ], command);
}

/** A line of shell that goes back to the user's own downloads if `setup` put none at `marker`. */
export function unlessFetched(variable: string, marker: string): string {
  return `[ -e "$${variable}/${marker}" ] || unset ${variable}`;
}
