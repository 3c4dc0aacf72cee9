import type { Report } from "./hit.ts";
import { SAFETY_LIMITS } from "./limits.ts";
import { eachMatch } from "./matches.ts";

const TOO_DEEP = `nesting deeper than ${SAFETY_LIMITS.nestingDepth} levels`;

/** The characters of JSON outside its strings, with the `NaN` and `Infinity` that Python writes. */
const BARE = new Uint8Array(128);
for (const char of " \t\r\n,:+-.0123456789EtruefalsenullNaNInfinity") BARE[char.charCodeAt(0)] = 1;

/**
 * Whether `text` is spelled like JSON or JSON Lines, and reports where it nests too deeply. It
 * never builds a value, and it accepts more than a parser does, so that no file that a parser
 * reads is taken for something else.
 */
export function walkJson(text: string, report: Report): boolean {
  let depth = 0;
  let wasTooDeep = false;
  for (let index = text.charCodeAt(0) === 0xfeff ? 1 : 0; index < text.length; index++) {
    const char = text[index]!;
    if (char === '"') {
      for (index++; index < text.length && text[index] !== '"'; index++) {
        if (text[index] === "\\") index++;
      }
    } else if (char === "[" || char === "{") {
      if (++depth > SAFETY_LIMITS.nestingDepth && !wasTooDeep) {
        wasTooDeep = true;
        report("too_deep", index, TOO_DEEP);
      }
    } else if (char === "]" || char === "}") depth = Math.max(0, depth - 1);
    else if (BARE[text.charCodeAt(index)] !== 1) return false;
  }
  return true;
}

const OPENING = /[[{]\s{0,8}(?:["']?\w{1,16}["']?:\s{0,8})?/y;
const TWO_OPENINGS = /[[{](?=\s{0,8}(?:["']?\w{1,16}["']?:\s{0,8})?[[{])/g;

/**
 * Reports brackets opened one straight after another, as in YAML's flow style. Counting all
 * brackets would not do outside JSON: strings and comments leave many unclosed.
 */
export function findOpeningRuns(text: string, report: Report): void {
  eachMatch(TWO_OPENINGS, text, ({ index }) => {
    let depth = 0;
    for (OPENING.lastIndex = index; OPENING.test(text); depth++) {
      TWO_OPENINGS.lastIndex = OPENING.lastIndex;
    }
    if (depth > SAFETY_LIMITS.nestingDepth) report("too_deep", index, TOO_DEEP);
  });
}

const HEX = /^[0-9a-f]{4}$/i;

/**
 * `text` with JSON's escapes undone. An escaped line break becomes a tab, so that every character
 * stays on the line where the sender will look for it.
 */
export function undoEscapes(text: string): string {
  const blocks: string[] = [];
  let pieces: string[] = [];
  let copied = 0;
  for (let at = text.indexOf("\\"); at !== -1; at = text.indexOf("\\", Math.max(copied, at + 1))) {
    const char = escapedAt(text, at);
    if (char === undefined) continue;
    pieces.push(text.slice(copied, at), char === "\n" || char === "\r" ? "\t" : char);
    copied = at + (text[at + 1] === "u" ? 6 : 2);
    // Joined in blocks, or millions of escapes would hold millions of strings at once.
    if (pieces.length >= 8192) {
      blocks.push(pieces.join(""));
      pieces = [];
    }
  }
  return copied === 0 ? text : blocks.join("") + pieces.join("") + text.slice(copied);
}

function escapedAt(text: string, at: number): string | undefined {
  const letter = text[at + 1];
  if (letter === "\\" || letter === '"' || letter === "/") return letter;
  if (letter !== undefined && "nrtbf".includes(letter)) return "\t";
  if (letter !== "u") return undefined;
  const digits = text.slice(at + 2, at + 6);
  return HEX.test(digits) ? String.fromCharCode(parseInt(digits, 16)) : undefined;
}
