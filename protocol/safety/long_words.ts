/** No token, key line or secret value that the scanner knows is shorter. */
const LEAST_CHARS = 20;
/** A secret's name, and what joins it to its value, fit in this many characters. */
const NAME_CHARS = 80;
/** The fewest changes of sort at which `looksGenerated` takes a value of `LEAST_CHARS`. */
const LEAST_CHANGES = 4;

const [OTHER, SIGN, DIGIT, CAPITAL, SMALL] = [0, 1, 2, 3, 4] as const;
const SORTS = Uint8Array.from({ length: 128 }, (_, unit) => {
  const char = String.fromCharCode(unit);
  return [/[_.+/=:~-]/, /\d/, /[A-Z]/, /[a-z]/].findIndex((sort) => sort.test(char)) + 1;
});

/** The small part of a text in which a credential could be, so that most text meets no pattern. */
export interface LongWords {
  /** Each long run of the characters that credentials are written in, one a line. */
  readonly all: string;
  /** The runs in which a random value could be, each with the text just before it. */
  readonly mixed: string;
}

/** Looks at about one character in ten: a run can only start after the last one that is in none. */
export function longWordsOf(text: string): LongWords {
  const all: string[] = [];
  const mixed: string[] = [];
  let copied = 0;
  for (let start = 0; start + LEAST_CHARS <= text.length;) {
    let last = start + LEAST_CHARS - 1;
    while (last >= start && sortAt(text, last) !== OTHER) last--;
    if (last >= start) {
      start = last + 1;
      continue;
    }
    let end = start;
    let changes = 0;
    for (let previous: number = SIGN; end < text.length; end++) {
      const sort = sortAt(text, end);
      if (sort === OTHER) break;
      const startsWord = previous === CAPITAL && sort === SMALL;
      if (sort !== previous && sort >= DIGIT && previous >= DIGIT && !startsWord) changes++;
      previous = sort;
    }
    all.push(text.slice(start, end));
    if (changes >= LEAST_CHANGES) {
      mixed.push(text.slice(Math.max(copied, start - NAME_CHARS), end));
      copied = end;
    }
    start = end + 1;
  }
  return { all: all.join("\n"), mixed: mixed.join("") };
}

function sortAt(text: string, index: number): number {
  const unit = text.charCodeAt(index);
  return unit < 128 ? SORTS[unit]! : OTHER;
}
