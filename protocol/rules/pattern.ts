import { RE2JS, RE2JSException } from "re2js";
import { RULE_LIMITS } from "./limits.ts";
import { clip } from "./reasons.ts";

/** A user's pattern in RE2 syntax, which matches in time linear in its input. */
export interface Pattern {
  readonly source: string;
  /** The steps that one character of input costs. */
  readonly size: number;
  /** Whether it matches anywhere in `text`. Unmetered: rules go through a `PatternBudget`. */
  test(text: string): boolean;
}

type Compiled =
  | { readonly ok: true; readonly pattern: Pattern }
  /** `fault` says what is wrong, then the cure. */
  | { readonly ok: false; readonly fault: string };

// One token: quoted text, an escape, a class, a counted repeat, a group's opening, or a character.
const TOKEN =
  /\\Q[^]*?(?:\\E|$)|\\x\{\w*\}|\\[^]|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\[^]|[^\]\\])*(?:\]|\\?$)|\{(\d+)(?:,(\d*))?\}|\(\?[a-zA-Z-]*[:)]|[^]/g;
const IGNORES_CASE = /\(\?[a-zA-Z]*i/;
const WIDE_RANGE = /-(?:\\x\{|\\?[\u0800-\uffff])/g;

/** Compiles `source`, or says why not. With `multiline`, `^` and `$` match at each line. */
export function compilePattern(source: string, options: { multiline?: boolean } = {}): Compiled {
  const refuse = (fault: string): Compiled => ({ ok: false, fault });
  if (source.length > RULE_LIMITS.patternChars) {
    return refuse(`the pattern is over ${RULE_LIMITS.patternChars} characters; shorten it`);
  }
  if (source.match(/\\[^]/g)?.some((escape) => escape === "\\p" || escape === "\\P")) {
    return refuse(
      "\\p{…} is not supported, since its meaning changes with each version of Unicode; " +
        "list the ranges, as in [A-Za-zÀ-ÿ]",
    );
  }
  const wideRanges = IGNORES_CASE.test(source) ? source.match(WIDE_RANGE)?.length ?? 0 : 0;
  if (wideRanges > RULE_LIMITS.patternWideRanges) {
    return refuse("the pattern ignores case over too many wide ranges; drop (?i)");
  }
  const size = sizeOf(source);
  if (size > RULE_LIMITS.patternSize) {
    return refuse(
      `the pattern has over ${RULE_LIMITS.patternSize} parts once its repeats are written out; ` +
        "use + or * in place of large counts",
    );
  }
  try {
    const program = RE2JS.compile(source, options.multiline ? RE2JS.MULTILINE : 0);
    return { ok: true, pattern: { source, size, test: (text) => program.test(text) } };
  } catch (error) {
    if (!(error instanceof RE2JSException)) throw error;
    const problem = clip(error.message.replace("error parsing regexp: ", ""), 160);
    return refuse(
      `the pattern is not valid (${problem}); use RE2 syntax, which has no lookaround or ` +
        "backreferences, and put \\ before a literal ( [ * + or ?",
    );
  }
}

/** A pattern that `vet` has already accepted. Throws if it would not have. */
export function vettedPattern(source: string, options: { multiline?: boolean } = {}): Pattern {
  const compiled = compilePattern(source, options);
  if (!compiled.ok) throw new Error(`Cannot run a rule that was not vetted: ${compiled.fault}`);
  return compiled.pattern;
}

/** The steps that one check may spend on all its patterns. */
export class PatternBudget {
  #stepsLeft: number = RULE_LIMITS.patternSteps;

  /** Whether a match was refused. From then on, every match is. */
  get spent(): boolean {
    return this.#stepsLeft < 0;
  }

  /** Whether `pattern` matches anywhere in `text`, or `undefined` if that would cost too much. */
  test(pattern: Pattern, text: string): boolean | undefined {
    this.#stepsLeft -= pattern.size * (text.length + 1);
    return this.spent ? undefined : pattern.test(text);
  }
}

/**
 * About how many instructions `source` compiles to. It is worked out here, not asked of the engine,
 * so that a huge pattern is refused before it is built and a new engine moves no verdict.
 */
function sizeOf(source: string): number {
  const outer: number[] = [];
  let size = 2;
  let last = 0;
  for (const [token, least, most] of source.matchAll(TOKEN)) {
    if (least !== undefined) {
      const copies = Math.max(1, Math.min(Number(most || least), RULE_LIMITS.patternSize));
      const repeated = copies * (most === undefined ? last : last + 1);
      size += repeated - last;
      last = repeated;
    } else if (token.startsWith("(")) {
      // `(?i)` only sets flags: a repeat after it still applies to what came before.
      if (token.endsWith(")")) continue;
      outer.push(size);
      size = 2;
    } else if (token === ")" && outer.length > 0) {
      last = size;
      size += outer.pop()!;
    } else if (token !== "\\Q\\E") {
      const added = token.startsWith("\\Q") ? token.length : 1;
      last = "*+?".includes(token) ? last + 1 : added;
      size += added;
    }
    if (size > RULE_LIMITS.patternSize) break;
  }
  return size;
}
