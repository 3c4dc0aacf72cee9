// No glob library is used. They compile to backtracking regular expressions, on which a glob such as
// `*a*a*a*a*a*a*a*b` never ends, and they fold letter case by the engine's own tables.

export const GLOB_LIMITS = {
  /** Characters in a glob. */
  length: 256,
  /** What the braces of one glob may expand to. */
  alternatives: 32,
  /** Comparisons that one `PathPolicy` makes, over all the paths that it is asked about. */
  steps: 20_000_000,
} as const;

/** A path's standing under `allow` and `deny`. `undecided` means that the steps ran out. */
type PathRuling =
  | { readonly kind: "allowed" | "not_allowed" | "undecided" }
  | { readonly kind: "denied"; readonly glob: string };

const ANY_RUN = Symbol("any run");
type Pattern<Item> = readonly (typeof ANY_RUN | ((item: Item) => boolean))[];
type Segment = readonly number[];

const TOKEN = /\[[!^]?\]?[^\]]*\]|[^]/gu;
const INNERMOST_BRACES = /\{([^{}]*)\}/;
const WINDOWS_SHORT_NAME = /(^|\/)[^/.]{1,6}~\d+(\.[^/.]{0,3})?(\/|$)/;

/** Why `glob` cannot be used, with the cure, or `undefined` if it can. */
export function globFault(glob: string): string | undefined {
  if (glob.length > GLOB_LIMITS.length) return `it is over ${GLOB_LIMITS.length} characters long`;
  if (glob.startsWith("!")) return 'a leading "!" is not supported; use allow and deny';
  if (glob.includes("\\")) {
    return 'it holds a backslash; write "/" between folders, "[*]" for a "*"';
  }
  if (/[?*+@!]\(/.test(glob)) return 'extended globs are not supported; write "{a,b}"';
  if (glob.includes("[[:")) return 'named classes are not supported; write "[0-9]"';
  if (/\{[^,{}]*\}/.test(withoutClasses(glob))) {
    return 'braces need a comma, as in "{a,b}"; write "[{]" for a "{"';
  }
  const alternatives = expandBraces(glob);
  if (!alternatives) return `its braces give over ${GLOB_LIMITS.alternatives} alternatives`;
  for (const segment of alternatives.flatMap(segmentsOf)) {
    if (["", ".", ".."].includes(segment)) {
      return 'it has an empty, "." or ".." part; write it from the top of the tree, as "src/**"';
    }
    const stray = segment.match(TOKEN)!.find((token) => ["[", "{", "}"].includes(token));
    if (stray) return `a "${stray}" has no partner; write "[${stray}]" for the character itself`;
  }
  return undefined;
}

/**
 * Decides which paths may change, for globs that passed `globFault`. A folder's name
 * covers all that is in it. Doubt goes against the path: `allow` is read to the letter, and `deny`
 * covers every spelling that some file system would take for a denied name.
 */
export class PathPolicy {
  readonly #allow: Pattern<Segment>[] | undefined;
  readonly #deny: { glob: string; exact: Pattern<Segment>[]; folded: Pattern<Segment>[] }[];
  #steps = 0;

  constructor(globs: { readonly allow?: readonly string[]; readonly deny?: readonly string[] }) {
    this.#allow = globs.allow?.flatMap((glob) => this.#compile(glob, false));
    this.#deny = (globs.deny ?? []).map((glob) => ({
      glob,
      exact: this.#compile(glob, true),
      folded: this.#compile(foldLetters(glob), true),
    }));
  }

  rule(path: string): PathRuling {
    const exact = codePoints(path);
    const folded = codePoints(foldPath(path));
    const shortName = WINDOWS_SHORT_NAME.test(path);
    const denial = this.#deny.find((deny) =>
      shortName || this.#any(deny.exact, exact) || this.#any(deny.folded, folded)
    );
    const allowed = !this.#allow || this.#any(this.#allow, exact);
    if (this.#steps > GLOB_LIMITS.steps) return { kind: "undecided" };
    if (denial) return { kind: "denied", glob: denial.glob };
    return { kind: allowed ? "allowed" : "not_allowed" };
  }

  #any(patterns: readonly Pattern<Segment>[], path: readonly Segment[]): boolean {
    return patterns.some((pattern) => this.#matches(pattern, path));
  }

  #compile(glob: string, broadly: boolean): Pattern<Segment>[] {
    return expandBraces(glob)!.map((alternative) => {
      const segments = segmentsOf(alternative);
      const last = segments.at(-1)!;
      if (broadly) {
        if (!alternative.slice(0, -1).includes("/")) segments.unshift("**");
        segments.push("**");
      } else if (alternative.endsWith("/") || last === "**") {
        segments.push("*", "**");
      } else if (!/[*?]/.test(last)) {
        segments.push("**");
      }
      return segments.map((segment) => {
        if (segment === "**") return ANY_RUN;
        const pattern = (segment.match(TOKEN) ?? []).map(characterTest);
        return (name: Segment) => this.#matches(pattern, name);
      });
    });
  }

  /** Only the latest run is ever widened, so the cost is at most the product of the lengths. */
  #matches<Item>(pattern: Pattern<Item>, items: readonly Item[]): boolean {
    let [next, item, run, runEnd] = [0, 0, -1, 0];
    while (item < items.length) {
      if (++this.#steps > GLOB_LIMITS.steps) return false;
      const test = pattern[next];
      if (test === ANY_RUN) {
        run = next++;
        runEnd = item;
        if (next === pattern.length) return true;
      } else if (test?.(items[item]!)) {
        next++;
        item++;
      } else if (run < 0) {
        return false;
      } else {
        next = run + 1;
        item = ++runEnd;
      }
    }
    while (pattern[next] === ANY_RUN) next++, this.#steps++;
    return next === pattern.length;
  }
}

function expandBraces(glob: string): string[] | undefined {
  const expanded = new Set([glob]);
  const finished: string[] = [];
  // A set visits what is added to it meanwhile. Nested braces pass through a few forms each.
  for (const each of expanded) {
    const braces = INNERMOST_BRACES.exec(withoutClasses(each));
    if (!braces) {
      if (finished.push(each) > GLOB_LIMITS.alternatives) return undefined;
      continue;
    }
    const [head, tail] = [each.slice(0, braces.index), each.slice(braces.index + braces[0].length)];
    let start = braces.index + 1;
    for (const { length } of braces[1]!.split(",")) {
      expanded.add(head + each.slice(start, start + length) + tail);
      start += length + 1;
    }
    if (expanded.size > GLOB_LIMITS.alternatives * 8) return undefined;
  }
  return finished;
}

/** `glob` with its classes blanked out, since a brace or a comma in one is only a character. */
function withoutClasses(glob: string): string {
  return glob.replace(TOKEN, (token) => token[0] === "[" ? "_".repeat(token.length) : token);
}

function segmentsOf(glob: string): string[] {
  return glob.replace(/^\.?\//, "").replace(/\/$/, "").split("/");
}

function characterTest(token: string): Pattern<number>[number] {
  if (token === "*") return ANY_RUN;
  if (token === "?") return () => true;
  const literal = token.codePointAt(0);
  if (!token.startsWith("[")) return (point) => point === literal;
  const negated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/([^])(?:-([^]))?/gu)]
    .map(([, low, high]) => [low!.codePointAt(0)!, (high ?? low!).codePointAt(0)!] as const);
  return (point) => ranges.some(([low, high]) => point >= low && point <= high) !== negated;
}

function codePoints(path: string): Segment[] {
  return path.split("/").map((segment) => Array.from(segment, (letter) => letter.codePointAt(0)!));
}

/** Windows drops a name's trailing dots and spaces, and reads what follows a colon as a stream. */
function foldPath(path: string): string {
  return foldLetters(path).split("/").map((segment) => {
    let end = segment.includes(":") ? segment.indexOf(":") : segment.length;
    while (end > 0 && ". ".includes(segment[end - 1]!)) end--;
    return segment.slice(0, end);
  }).join("/");
}

// Spelled out, because engines differ in their Unicode tables. U+00C0 to U+017F without case or
// accent, since macOS takes a composed and a decomposed accent for the same.
const LATIN = "aaaaaaæceeeeiiiiðnooooo×øuuuuyþßaaaaaaæceeeeiiiiðnooooo÷øuuuuyþy" +
  "aaaaaaccccccccddđđeeeeeeeeeegggggggghhħħiiiiiiiiiiĳĳjjkkĸllllllŀ" +
  "ŀłłnnnnnnŉŋŋooooooœœrrrrrrssssssssttttŧŧuuuuuuuuuuuuwwyyyzzzzzzs";
const OTHER_SPELLINGS: Readonly<Record<string, string>> = {
  "ß": "ss",
  "ẞ": "ss",
  "\u212a": "k",
  "\u212b": "a",
  "ﬀ": "ff",
  "ﬁ": "fi",
  "ﬂ": "fl",
  "ﬃ": "ffi",
  "ﬄ": "ffl",
  "ﬅ": "st",
  "ﬆ": "st",
  "ς": "σ",
  "й": "и",
  "ё": "е",
};
const UNSEEN = /[\u0300-\u036f\u200c-\u200f\u202a-\u202e\u206a-\u206f\ufeff]/g;

function foldLetters(text: string): string {
  return text.replace(UNSEEN, "").replace(/[A-Z\u00c0-\uffff]/g, (letter) => {
    const unit = letter.charCodeAt(0);
    const capital = unit <= 0x5a || (unit >= 0x391 && unit <= 0x3a9) ||
      (unit >= 0x410 && unit <= 0x42f);
    const shift = capital ? 0x20 : unit >= 0x400 && unit <= 0x40f ? 0x50 : 0;
    const small = LATIN[unit - 0xc0] ?? String.fromCharCode(unit + shift);
    return OTHER_SPELLINGS[small] ?? small;
  });
}
