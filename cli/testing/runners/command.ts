import { posix } from "node:path";
import type { Word } from "../../sandbox/shell_words.ts";
import { scriptOf } from "./scripts.ts";
import { applyEdits, type Edit, shellCalls, singleQuoted } from "./shell_calls.ts";
import type { RunPaths, SourceTree } from "./test_runner.ts";

/** A place where a command, or a script that it runs, starts a test runner. */
export interface RunnerCall {
  /** All of the simple command, with the variables and wrappers before the runner. */
  readonly words: readonly Word[];
  /** From the runner's name on. */
  readonly args: readonly Word[];
  /** False in a Makefile or a shell file, which only the environment reaches. */
  readonly editable: boolean;
}

export interface CallPattern {
  /** Whether these words, the first cut to its base name, start the runner. */
  starts(words: readonly string[]): boolean;
  edit?(call: RunnerCall, index: number): Edit[];
}

const MAX_SCRIPT_DEPTH = 4;
const MAX_SCRIPTS = 64;
/** Programs that run the rest of their arguments as a command, and words that come before one. */
const WRAPPER = new RegExp(
  "^(env|exec|time|timeout|nice|xvfb-run|cross-env|dotenv|npx|npm|pnpm|yarn|c8|nyc|node|" +
    "uv|uvx|poetry|pdm|pipenv|hatch|rye|pixi|conda|coverage|py|python[\\d.]*|pypy[\\d.]*|" +
    "if|then|else|do|\\{)$",
);
const NOT_RUNNING = /^(install|add|i|sync|remove|pip)$/;

/**
 * Finds the calls of one runner, and gives the command with their edits made. A package's script is
 * written out in the command only if it needs an edit. One call's failure does not stop the next.
 */
export function findCalls(
  command: string,
  tree: SourceTree,
  pattern: CallPattern,
): { calls: RunnerCall[]; command: string } {
  const calls: RunnerCall[] = [];
  let scripts = 0;

  function visit(text: string, folder: string, editable: boolean, depth: number): string {
    const edits: Edit[] = [];
    let lastOperator: Word | undefined;
    for (const { words, then } of shellCalls(text)) {
      const texts = words.map((word) => word.text);
      const before = calls.length;
      if (texts[0] === "cd") folder = posix.join(folder, texts[1] ?? ".");
      for (const at of programPlaces(texts)) {
        if (pattern.starts([posix.basename(texts[at]!), ...texts.slice(at + 1)])) {
          const call = { words, args: words.slice(at), editable };
          if (editable) edits.push(...pattern.edit?.(call, calls.length) ?? []);
          calls.push(call);
          break;
        }
        const script = scriptOf(texts.slice(at), folder, tree);
        if (!script || depth >= MAX_SCRIPT_DEPTH || ++scripts > MAX_SCRIPTS) continue;
        const passed = words.slice(at + (script.argumentsFrom ?? words.length));
        const body = [script.text, ...passed.map(({ start, end }) => text.slice(start, end))];
        const canInline = editable && script.argumentsFrom !== undefined;
        const edited = visit(body.join(" "), script.folder ?? folder, canInline, depth + 1);
        if (canInline && edited !== body.join(" ")) {
          const inlined = `sh -c ${singleQuoted(`PATH="$PWD/node_modules/.bin:$PATH"; ${edited}`)}`;
          edits.push({ start: words[at]!.start, end: words.at(-1)!.end, text: inlined });
        }
        if (calls.length > before) break;
      }
      if (calls.length === before) continue;
      if (lastOperator?.text === "&&") edits.push({ ...lastOperator, text: ";" });
      lastOperator = then;
    }
    return applyEdits(text, edits);
  }

  return { command: visit(command, ".", true, 0), calls };
}

/** The indexes at which a program's name may stand. */
function programPlaces(words: readonly string[]): number[] {
  const first = words.findIndex((word) => !/^\w+=/.test(word));
  if (first < 0) return [];
  if (!WRAPPER.test(posix.basename(words[first]!))) return [first];
  const end = words.findIndex((word) => NOT_RUNNING.test(word));
  return [...words.keys()].slice(first, end < 0 ? undefined : end)
    .filter((at) => !/^(--with|--package|-p)$/.test(words[at - 1] ?? ""));
}

/**
 * A line of shell after which each process may write its own report, at `REPORT.ANYTHING`. They are
 * joined when the command ends. A report that the command itself asks for is set aside.
 */
export function joiningReports({ report, cache }: RunPaths): string {
  const parts = `${singleQuoted(report)}.*`;
  const join = `for f in ${parts}; do [ -f "$f" ] && cat "$f" && echo; done >${
    singleQuoted(report)
  }`;
  const aside = singleQuoted(`${cache}/unread-report`);
  return `rm -f ${parts}; trap ${singleQuoted(join)} EXIT; export GUILDHALL_REPORT=${aside}`;
}

/** Runs `command` after these lines, where its own `exec` or `trap` cannot undo them. */
export function withPrelude(lines: readonly string[], command: string): string {
  return `${lines.join("\n")}\n(\n${command}\n)`;
}

/** A path that a runner reported, from the command's folder. */
export function fromCwd(path: string, { cwd }: RunPaths): string {
  return posix.isAbsolute(path) ? posix.relative(cwd, path) : posix.normalize(path);
}
