import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { Content } from "../files/write_folder.ts";
import { splitInline } from "./sorted_work.ts";
import type { Changes, TestTree } from "./tree.ts";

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
    let quotes = 0;
    const spaced = lines.map((line) => {
      quotes += line.match(MULTILINE_QUOTE)?.length ?? 0;
      // A space at a line's end changes a string that goes on, and a continued line.
      const isSafe = language.statement !== undefined && quotes % 2 === 0 &&
        !/\\\r?$/.test(line) && !path.endsWith(".rs");
      return mutated.has(line) && isSafe ? line.replace(/\r?$/, " $&") : line;
    });
    const theirs = variants.flatMap((variant) => onlyIn(variant, lines));
    const ending = [...commented(language, theirs), language.statement ?? language.comment];
    edits.set(path, { ...original!, bytes: withEnding(path, spaced, ending) });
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
    return [path, { ...content!, bytes: withEnding(path, lines, ending) }];
  }));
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
  return content && !content.link ? fromUtf8(content.bytes)?.split("\n") : undefined;
}

function onlyIn(lines: readonly string[], others: readonly string[]): string[] {
  const known = new Set(others);
  return lines.filter((line) => !known.has(line));
}

function commented({ comment }: Language, lines: readonly string[]): string[] {
  return lines.slice(0, MOST_LINES).map((line) => `${comment} ${line.trimEnd()} ${comment}`);
}
