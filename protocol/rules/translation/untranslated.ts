import { compose, decompose, foldCase } from "../spelling.ts";

/** The prose of one text of the source, and of each form of its translation. */
export interface Wording<Form> {
  readonly source: readonly string[];
  readonly output: readonly {
    readonly form: Form;
    readonly path: string;
    readonly prose: string;
  }[];
}

// Addresses, tags, entities, references to other keys, Ruby's symbols and the parts of a date.
const NOT_PROSE =
  /https?:\/\/\S+|[\w.+-]{1,64}@[\w.-]+|<\/?\w[^<>]{0,300}>|&#?\w{1,10};|\$t\([^()]{0,300}\)|@:[\w.]+|^:\w+$|%[-_]?[A-Za-z](?![A-Za-z])/g;
// Digits, punctuation, symbols and emoji, spelled out since runtimes' Unicode tables differ.
const NOT_LETTERS =
  /[\0-@[-`{-\u00bf\u00d7\u00f7\u2000-\u2bff\u2e00-\u2e7f\u3000-\u3004\u3008-\u3020\ufe30-\ufe6f\uff00-\uff20\u{1f000}-\u{1faff}]+/u;
const INVISIBLE = /[\u00ad\u034f\u200b-\u200f\u2060\ufeff]|[\ufe00-\ufe0f]/g;
/** `OK`, `PDF`. */
const ABBREVIATION = /^[^A-Za-z\u00c0-\uffff]*[A-Z]{2,3}[^A-Za-z\u00c0-\uffff]*$/;

/** From this many words on, a translation does not hold them all by chance. */
const SENTENCE_WORDS = 3;
/** Synonyms share a translation, and names share a word such as "file", but not this many. */
const REPEATS = 4;
/** Chinese takes about a fourth of the letters of English. */
const SHORTEST = { fromLetters: 40, share: 1 / 12 };

/**
 * How many texts have something to translate, and those that are not translated, each with why.
 * No test here is proof about one text, so they only count towards the share that a rule allows.
 */
export function findUntranslated<Form>(
  wordings: readonly Wording<Form>[],
): { total: number; untranslated: { form: Form; why: string }[] } {
  const texts = wordings
    .filter(({ source }) => !source.every((prose) => ABBREVIATION.test(prose)))
    .map(({ source, output }) => ({
      source: source.map(wordsOf),
      output: output.map((each) => ({ ...each, words: wordsOf(each.prose) })),
    }))
    .filter(({ source }) => source.some((words) => words.join("").length > 1));

  const originals = new Set(texts.flatMap(({ source }) => source.map((words) => words.join(""))));
  const [uses, additions] = [new Tally(), new Tally()];
  for (const { source, output } of texts) {
    const original = source[0]!.join("");
    for (const { words } of output) {
      uses.add(words.join(""), original);
      const added = addition(source, words);
      if (added) additions.add(added, original);
    }
  }
  const distinct = new Set(texts.map(({ source }) => source[0]!.join(""))).size;
  const often = Math.max(2, Math.min(REPEATS, distinct));

  const whyNot = (source: string[][], words: string[], path: string): string | undefined => {
    const letters = words.join("");
    if (letters === "") return "it has no words";
    const known = new Set(source.flat());
    if (source.some((form) => form.join("") === letters) || words.every((w) => known.has(w))) {
      return "it is as it was";
    }
    if (originals.has(letters)) return "it is another text of the source";
    if (
      source.some((form) => holdsSentence(words, form)) ||
      additions.count(addition(source, words)) >= often
    ) return "it is the source's text, with something added or moved";
    const count = uses.count(letters);
    if (count >= often) return `the same words stand for ${count} different texts`;
    if ([path, path.split(".").at(-1)!].some((key) => wordsOf(key).join("") === letters)) {
      return "it is its own key";
    }
    const length = Math.min(...source.map((form) => form.join("").length));
    const isCut = length >= SHORTEST.fromLetters && letters.length < length * SHORTEST.share;
    return isCut ? "it is far too short" : undefined;
  };
  const untranslated = texts.flatMap(({ source, output }) =>
    output.flatMap(({ form, words, path }) => {
      const why = whyNot(source, words, path);
      return why ? [{ form, why }] : [];
    }).slice(0, 1)
  );
  return { total: texts.length, untranslated };
}

/** Whether `text` shows nothing. */
export function isBlank(text: string): boolean {
  return text.replace(INVISIBLE, "").trim() === "";
}

function wordsOf(prose: string): string[] {
  const plain = prose.replace(INVISIBLE, "").replace(NOT_PROSE, " ");
  return foldCase(compose(plain)).split(NOT_LETTERS).filter((word) => word !== "");
}

/** What `words` have around one of the source's forms, if they hold one whole. */
function addition(source: readonly string[][], words: readonly string[]): string | undefined {
  const text = ` ${words.join(" ")} `;
  const held = source.map((form) => ` ${form.join(" ")} `).find((form) => text.includes(form));
  return held && held !== text ? text.replace(held, "|") : undefined;
}

/** Whether all of `sentence` is among `words`, in any order and with any accents. */
function holdsSentence(words: readonly string[], sentence: readonly string[]): boolean {
  if (sentence.length < SENTENCE_WORDS) return false;
  const [have, want] = [words, sentence].map((list) =>
    decompose(list.join(" ")).replace(/[\u0300-\u036f]/g, "").split(" ")
  ) as [string[], string[]];
  const present = new Set(have);
  return want.every((word) => present.has(word)) || have.join("").includes(want.join(""));
}

/** Counts the different source texts for which something was written. */
class Tally {
  readonly #sources = new Map<string, Set<string>>();

  add(written: string, source: string): void {
    this.#sources.set(written, (this.#sources.get(written) ?? new Set<string>()).add(source));
  }

  count(written: string | undefined): number {
    return written === undefined ? 0 : this.#sources.get(written)?.size ?? 0;
  }
}
