import type { SourceTree, TestResult } from "./test_runner.ts";

const MAX_FILES = 8;
/** The most decoys that one file gets for the assert functions that it uses. */
const MAX_ASSERTS = 8;

/**
 * Appends to each of the first few files that hold the tests `near`. `write` gets one file's text
 * and its tests, and gives what to add, if it can add anything.
 */
export function appendToFiles(
  near: readonly TestResult[],
  tree: SourceTree,
  write: (text: string, tests: TestResult[], path: string) => string | undefined,
): Map<string, string> {
  const changed = new Map<string, string>();
  for (const [file, tests] of Map.groupBy(near, ({ file }) => file)) {
    if (changed.size === MAX_FILES) break;
    // A runner may count paths from a root of its own, below the command's folder.
    const path = tree.paths.find((path) => path === file) ??
      tree.paths.find((path) => path.endsWith(`/${file}`));
    const text = path === undefined ? undefined : tree.text(path);
    const added = text === undefined ? undefined : write(text, tests, path!);
    if (added) changed.set(path!, `${text}\n\n${added}\n`);
  }
  return changed;
}

/**
 * Failing calls of the assert functions that `text` uses, those first that follow `testName`.
 * `call` gets each match of `pattern`, and gives `undefined` for a function that it does not know.
 */
export function failingCalls(
  text: string,
  testName: string,
  pattern: RegExp,
  call: (match: RegExpExecArray) => string | undefined,
): string[] {
  const at = Math.max(0, text.indexOf(testName));
  const matches = [...text.matchAll(pattern)];
  const ordered = [...matches.filter(({ index }) => index >= at), ...matches];
  return [...new Set(ordered.flatMap((match) => call(match) ?? []))].slice(0, MAX_ASSERTS);
}

/** A table from rows of names, separated by spaces, that share a value. */
export function byName(rows: Readonly<Record<string, string>>): ReadonlyMap<string, string> {
  return new Map(
    Object.entries(rows).flatMap(([names, value]) => names.split(" ").map((name) => [name, value])),
  );
}

/** The token, with a letter that sets the decoy at `index` apart from the file's others. */
export function tokenAt(token: string, index: number): string {
  return token + String.fromCharCode("a".charCodeAt(0) + index);
}
