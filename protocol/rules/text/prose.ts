import { RULE_LIMITS } from "../limits.ts";
import { collapseSpace, foldCase, SPACES, trimSpace } from "../spelling.ts";

// Chinese and Japanese are written without spaces, so each of these characters counts as a word.
const UNSPACED = "\\u3040-\\u30ff\\u3400-\\u4dbf\\u4e00-\\u9fff\\uf900-\\ufaff";
// ASCII letters and digits, and the blocks that hold scripts rather than punctuation and symbols.
const LETTERS =
  "0-9A-Za-z\\u00c0-\\u00d6\\u00d8-\\u00f6\\u00f8-\\u167f\\u1681-\\u1fff\\u2c00-\\u2dff" +
  "\\u3100-\\u31ff\\ua000-\\ud7ff\\ufb00-\\ufdff\\ufe70-\\ufefc\\uff10-\\uff19\\uff21-\\uff3a\\uff41-\\uff5a";
const WORD = new RegExp(`[${UNSPACED}]|[${LETTERS}][^${SPACES}${UNSPACED}]*`, "g");

/** The runs of `text`, between white space, that hold a letter or a digit. `#` and `-` are none. */
export function countWords(text: string): number {
  let count = 0;
  WORD.lastIndex = 0;
  while (WORD.test(text)) count++;
  return count;
}

/** What is the same in `## **Next steps:**` and `next steps`. */
export function foldHeading(heading: string): string {
  const plain = trimSpace(collapseSpace(heading.replace(/[*_`]/g, "")));
  return foldCase(plain.replace(/^#{1,6} /, "").replace(/ #+$/, "").replace(/ ?:$/, ""));
}

// No heading that a rule can name is this long, and the patterns below need a bound.
const LONGEST_LINE = 2 * RULE_LIMITS.phraseChars;
const MAY_BE_MARKUP = /^ {0,3}[#=`~-]|</;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;
const HASHES = /^ {0,3}#{1,6}[ \t]/;
const UNDERLINE = /^ {0,3}(?:=+|-+)[ \t]*$/;
const NOT_A_PARAGRAPH = /^(?: {4}|\t| *(?:[-*+>] |$))/;
const TAGGED = /<h[1-6](?: [^<>]*)?>((?:[^<]|<(?!\/?h[1-6])){0,1000})<\/h[1-6]>/gi;

/**
 * The headings of Markdown with LF line ends: `# Title`, an underlined title, or `<h2>Title</h2>`.
 * Code blocks, comments and front matter hold none.
 */
export function* headingsOf(text: string): Iterable<string> {
  let fence: string | undefined;
  let inComment = false;
  let previous = "";
  const frontMatterEnd = /^---\n[\w-]+:/.test(text) ? text.indexOf("\n---\n") : -1;
  for (let start = frontMatterEnd === -1 ? 0 : frontMatterEnd + 5; start < text.length;) {
    const lineEnd = text.indexOf("\n", start);
    const line = text.slice(start, lineEnd === -1 ? text.length : lineEnd);
    start += line.length + 1;
    const above = previous;
    previous = "";
    if (line === "") continue;
    if (fence === undefined && !inComment && !MAY_BE_MARKUP.test(line)) {
      previous = line;
      continue;
    }
    const head = line.slice(0, LONGEST_LINE);
    const marker = FENCE.exec(head)?.[1];
    if (fence !== undefined) {
      if (marker?.startsWith(fence) && trimSpace(line) === marker) fence = undefined;
    } else if (inComment || /^ {0,3}<!--/.test(head)) inComment = !line.includes("-->");
    else if (marker !== undefined) fence = marker;
    else if (HASHES.test(head)) yield trimSpace(head.replace(HASHES, ""));
    else if (UNDERLINE.test(head)) {
      if (!NOT_A_PARAGRAPH.test(above)) yield trimSpace(above.slice(0, LONGEST_LINE));
    } else {
      previous = head;
      if (!head.includes("<")) continue;
      for (const [, inner] of head.matchAll(TAGGED)) {
        yield trimSpace(inner!.replace(/<[^<>]*>/g, ""));
      }
    }
  }
}
