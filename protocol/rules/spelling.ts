// White space and letter case are spelled out, since a runtime's tables follow its Unicode version.

/** The characters that count as white space, ready to go inside a character class. */
export const SPACES =
  " \\t-\\r\\u0085\\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";

const PIECE_CHARS = 32_768;
const SPACE = new RegExp(`[${SPACES}]`);
// A lone plain space is not matched: it is already right, and by far the commonest run.
const UNEVEN_RUN = new RegExp(`[${SPACES}]{2,}|(?! )[${SPACES}]`, "g");
const NAME_SEPARATORS = new RegExp(`[${SPACES}_\\u200b\\ufeff-]+`, "g");

/** Capitals from `first` to `last`, each `stride` apart, whose small letter is `shift` above. */
const CAPITALS: readonly (readonly [first: number, last: number, stride: number, shift: number])[] =
  [
    [0x41, 0x5a, 1, 32], // Latin
    [0xc0, 0xd6, 1, 32],
    [0xd8, 0xde, 1, 32],
    [0x100, 0x12e, 2, 1],
    [0x130, 0x130, 1, 0x69 - 0x130], // Turkish dotted and dotless i both become i
    [0x131, 0x131, 1, 0x69 - 0x131],
    [0x132, 0x136, 2, 1],
    [0x139, 0x147, 2, 1],
    [0x14a, 0x176, 2, 1],
    [0x178, 0x178, 1, 0xff - 0x178],
    [0x179, 0x17d, 2, 1],
    [0x1a0, 0x1a0, 1, 1],
    [0x1af, 0x1af, 1, 1],
    [0x218, 0x21a, 2, 1],
    [0x1ea0, 0x1ef8, 2, 1],
    [0x386, 0x386, 1, 38], // Greek
    [0x388, 0x38a, 1, 37],
    [0x38c, 0x38c, 1, 64],
    [0x38e, 0x38f, 1, 63],
    [0x391, 0x3ab, 1, 32],
    [0x3c2, 0x3c2, 1, 1], // final sigma
    [0x400, 0x40f, 1, 80], // Cyrillic
    [0x410, 0x42f, 1, 32],
    [0x490, 0x4be, 2, 1],
  ];

const SMALL = new Map<string, string>([["ß", "ss"]]);
for (const [first, last, stride, shift] of CAPITALS) {
  for (let unit = first; unit <= last; unit += stride) {
    SMALL.set(String.fromCharCode(unit), String.fromCharCode(unit + shift));
  }
}

/** `text` with Latin, Greek and Cyrillic letters in one case. */
export function foldCase(text: string): string {
  return text.replace(/[A-Z\u00c0-\u1ef8]/g, (char) => SMALL.get(char) ?? char);
}

/** What is the same in `Station ID`, `station_id` and `stationId`. */
export function foldName(name: string): string {
  return foldCase(name.replace(NAME_SEPARATORS, "")) || name;
}

/** `text` without the white space at its ends. */
export function trimSpace(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && isSpace(text, start)) start++;
  while (end > start && isSpace(text, end - 1)) end--;
  return text.slice(start, end);
}

/** `text` with each run of white space, line ends included, as one plain space. */
export function collapseSpace(text: string): string {
  // In pieces that end on a word, as a whole file's parts would together take many times its size.
  const pieces: string[] = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = start + PIECE_CHARS;
    while (end < text.length && isSpace(text, end - 1)) end++;
    pieces.push(replaceEach(text.slice(start, end), UNEVEN_RUN, " "));
  }
  return pieces.join("");
}

/** `text` with CRLF and CR as LF. */
export function unifyLineEnds(text: string): string {
  return replaceEach(replaceEach(text, "\r\n", "\n"), "\r", "\n");
}

/** `replaceAll` for a whole file: on millions of matches, that one takes over a gigabyte. */
export function replaceEach(text: string, search: string | RegExp, replacement: string): string {
  if (typeof search === "string" && !text.includes(search)) return text;
  return text.split(search).join(replacement);
}

function isSpace(text: string, index: number): boolean {
  const unit = text.charCodeAt(index);
  return (unit <= 0x20 || unit >= 0x85) && SPACE.test(text[index]!);
}

// Latin, Greek, Cyrillic, Hangul and kana, whose normal forms no version of Unicode can change.
// A run is bounded, as sorting a long row of accents takes quadratic time.
const SETTLED_RUN =
  /[A-Za-z\u00c0-\u052f\u1100-\u11ff\u1e00-\u1fff\u3041-\u30ff\uac00-\ud7a3]{1,1000}/g;
const BEYOND_ASCII = /[\u00c0-\uffff]/;

/** `text` with each letter and its accents as one character (NFC), as most systems save it. */
export function compose(text: string): string {
  return BEYOND_ASCII.test(text) ? text.replace(SETTLED_RUN, (run) => run.normalize("NFC")) : text;
}

/** `text` with each accent as a character of its own (NFD). */
export function decompose(text: string): string {
  return text.replace(SETTLED_RUN, (run) => run.normalize("NFD"));
}
