/** Accents alone. The marks of other scripts, such as Devanagari's vowels, are letters of a word. */
const ACCENTS = /[\u0300-\u036f]/g;

/** Letters that Unicode does not take apart, and curly apostrophes, as a plain keyboard types them. */
const TYPED: Readonly<Record<string, string>> = {
  "Æ": "AE",
  "Đ": "D",
  "Ł": "L",
  "Ø": "O",
  "Œ": "OE",
  "‘": "'",
  "’": "'",
};

/** Gives a test of whether a text holds every word of `query`, whatever their case and accents. */
export function wordSearch(query: string): (text: string) => boolean {
  const words = folded(query).split(/\s+/).filter(Boolean);
  return (text) => {
    const searched = words.length > 0 ? folded(text) : "";
    return words.every((word) => searched.includes(word));
  };
}

/** Whether `skill` is `family` or lies under it, as `data.cleaning` lies under `data`. */
export function isInFamily(skill: string, family: string): boolean {
  return skill === family || skill.startsWith(family.endsWith(".") ? family : `${family}.`);
}

/** In upper case, where ß is SS and a sigma does not depend on its place. */
function folded(text: string): string {
  return text.normalize("NFKD").toLowerCase().toUpperCase().replace(ACCENTS, "").normalize("NFC")
    .replace(/[^ -~]/g, (letter) => TYPED[letter] ?? letter);
}
