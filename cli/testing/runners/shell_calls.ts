import type { Word } from "../../sandbox/shell_words.ts";

/** One simple command in shell text. */
export interface ShellCall {
  /** Without redirections. Quotes are removed, and expansions stay as they are written. */
  readonly words: readonly Word[];
  /** The operator that follows it. */
  readonly then?: Word;
}

const TOKEN = new RegExp(
  [
    /(?<comment>#.*|\\\n)/,
    /(?<redirect>\d?(?:>>|>&|<&|[<>]))/,
    /(?<operator>&&|\|\||[;|&()\n])/,
    /(?:\$\([^()]*\)|`[^`]*`|'[^']*'|"(?:[^"\\]|\\[^])*"|\\.|[^\s'"\\;|&()<>])+/,
  ].map(({ source }) => source).join("|"),
  "g",
);

/** The simple commands of `text`, in order. It reads enough to find a runner, and runs nothing. */
export function shellCalls(text: string): ShellCall[] {
  const calls: ShellCall[] = [];
  let words: Word[] = [];
  let isTarget = false;
  for (const { 0: written, index: start, groups } of text.matchAll(TOKEN)) {
    const unquoted = written.replace(/'([^']*)'|"((?:[^"\\]|\\[^])*)"|\\(.)/g, "$1$2$3");
    const word = { text: unquoted, start, end: start + written.length };
    if (groups!.operator) {
      if (words.length > 0) calls.push({ words, then: word });
      words = [];
    } else if (!groups!.comment && !groups!.redirect && !isTarget) words.push(word);
    isTarget = groups!.redirect !== undefined;
  }
  return words.length > 0 ? [...calls, { words }] : calls;
}

/** `text` as one word of shell. */
export function singleQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Puts `text` in the place of the characters from `start` to `end`. */
export type Edit = Word;

export function insertAfter({ end }: Word, text: string): Edit {
  return { start: end, end, text };
}

export function applyEdits(text: string, edits: readonly Edit[]): string {
  return edits.toSorted((a, b) => a.start - b.start).reduceRight(
    (result, edit) => result.slice(0, edit.start) + edit.text + result.slice(edit.end),
    text,
  );
}
