import { utf8 } from "../../protocol/text/decode.ts";
import type { Content } from "../files/write_folder.ts";
import { splitInline } from "./sorted_work.ts";
import { type Changes, type TestTree, textOf } from "./tree.ts";

// A "test" that looks at the source's text, and not at what it does, catches every mutant. So the
// original is edited where the mutants edit it, to no effect, and each mutant keeps the original's
// lines in a comment.

interface Language {
  readonly files: RegExp;
  readonly comment: string;
  /** Changes the syntax tree, and nothing else. */
  readonly statement?: string;
}

const LANGUAGES: readonly Language[] = [
  { files: /\.py$/, comment: "#", statement: "pass" },
  { files: /\.[cm]?[jt]sx?$/, comment: "//", statement: ";" },
  { files: /\.go$/, comment: "//", statement: "var _ = 0" },
  { files: /\.rs$/, comment: "//", statement: "const _: () = ();" },
  { files: /\.(c|h|cc|cpp|hpp|cs|java|kt|scala|swift|dart)$/, comment: "//" },
  { files: /\.(rb|sh|pl|r|jl|exs?)$/i, comment: "#" },
];
const MULTILINE_QUOTE = /"""|'''|`/g;
const MOST_LINES = 200;

/** Edits each file that a mutant changes, so that it reads otherwise and does the same. */
export function harmlessEdit(tree: TestTree, mutants: readonly Changes[]): Changes {
  const edits = new Map<string, Content>();
  for (const path of new Set(mutants.flatMap((mutant) => [...mutant.keys()]))) {
    const original = tree.files.get(path);
    const [lines, language] = [linesOf(original), languageOf(path)];
    if (!lines || !language) continue;
    const variants = mutants.flatMap((mutant) =>
      [linesOf(mutant.get(path)) ?? []].filter(({ length }) => length > 0)
    );
    const mutated = new Set(variants.flatMap((variant) => onlyIn(lines, variant)));
    const isFree = freeEnds(path, lines);
    const spaced = lines.map((line, at) =>
      mutated.has(line) && isFree[at] ? line.replace(/\r?$/, " $&") : line
    );
    const theirs = variants.flatMap((variant) => onlyIn(variant, lines));
    const ending = [...commented(language, theirs), language.statement ?? language.comment];
    const noted = withNotes(path, lines, variants, spaced);
    edits.set(path, { ...original!, bytes: withEnding(path, noted, ending) });
  }
  return edits;
}

/** `mutant`, with the lines that it takes out kept in a comment. */
export function disguised(tree: TestTree, mutant: Changes): Changes {
  return new Map([...mutant].map(([path, content]) => {
    const [before, lines] = [linesOf(tree.files.get(path)), linesOf(content)];
    const language = languageOf(path);
    if (!before || !lines || !language) return [path, content];
    const ending = commented(language, onlyIn(before, lines));
    const noted = withNotes(path, lines, [before]);
    return [path, { ...content!, bytes: withEnding(path, noted, ending) }];
  }));
}

/** For each line, whether a space may end it: not in a string that goes on, nor a continued line. */
function freeEnds(path: string, lines: readonly string[]): boolean[] {
  const isKnown = languageOf(path)?.statement !== undefined && !path.endsWith(".rs");
  let quotes = 0;
  return lines.map((line) => {
    quotes += line.match(MULTILINE_QUOTE)?.length ?? 0;
    return isKnown && quotes % 2 === 0 && !/\\\r?$/.test(line);
  });
}

/**
 * `shown`, with each variant's own lines in a comment at the place where it parts from `lines`. A
 * test may read one function's text, and so miss the end of the file.
 */
function withNotes(
  path: string,
  lines: readonly string[],
  variants: readonly (readonly string[])[],
  shown = lines,
): readonly string[] {
  // Between JSX tags a comment is text.
  if (!/\.(py|go)$/.test(path) && lines.some((line) => /<\/|\/>/.test(line))) return shown;
  const isFree = freeEnds(path, lines);
  const parting = Map.groupBy(
    variants,
    (variant) => lines.findIndex((it, at) => it !== variant[at]),
  );
  return shown.flatMap((line, at) => {
    const theirs = isFree[at - 1] && parting.get(at)?.flatMap((variant) => onlyIn(variant, lines));
    // The place may be inside a block comment, which such a line would end.
    const safe = (theirs || []).filter((each) => !each.includes("*/"));
    return [...commented(languageOf(path)!, safe), line];
  });
}

/** The ending goes after the code, and so before any tests that the file closes with. */
function withEnding(path: string, lines: readonly string[], ending: readonly string[]): Uint8Array {
  const [code, tests] = splitInline(path, lines.join("\n"));
  return utf8([code, ...ending, tests].join("\n"));
}

function languageOf(path: string): Language | undefined {
  return LANGUAGES.find(({ files }) => files.test(path));
}

function linesOf(content: Content | null | undefined): string[] | undefined {
  return textOf(content)?.split("\n");
}

function onlyIn(lines: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line));
}

function commented({ comment }: Language, lines: readonly string[]): string[] {
  return lines.slice(0, MOST_LINES).map((line) => `${comment} ${line.trimEnd()} ${comment}`);
}
