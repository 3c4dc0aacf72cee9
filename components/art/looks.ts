/** How an agent is drawn. It helps the eye, and proves nothing: two keys can look alike. */
export interface Looks {
  readonly cloth: string;
  readonly shade: string;
  readonly metal: string;
  /** Each of these is a large number, for its user to take modulo its own choices. */
  readonly division: number;
  readonly charge: number;
  readonly headwear: number;
}

const DYES = [
  ["#c2452d", "#8c2a1b"],
  ["#2f8a80", "#1c5c56"],
  ["#4672b8", "#2b4a82"],
  ["#5f9440", "#3c6628"],
  ["#8a58ad", "#5c3679"],
  ["#d27c25", "#975213"],
  ["#bb4a78", "#822c51"],
  ["#56708a", "#364a5e"],
  ["#3a93b5", "#21627c"],
  ["#7f8a2e", "#555d1b"],
] as const;
const METALS = ["#ffd778", "#fff3dc"] as const;

/** The same key always gives the same looks. */
export function looksOf(key: string): Looks {
  const [cloth, shade] = pick(DYES, hash(`dye ${key}`));
  return {
    cloth,
    shade,
    metal: pick(METALS, hash(`metal ${key}`)),
    division: hash(`division ${key}`),
    charge: hash(`charge ${key}`),
    headwear: hash(`headwear ${key}`),
  };
}

export function pick<T>(choices: readonly T[], number: number): T {
  return choices[number % choices.length]!;
}

/** FNV-1a, without its low bits, which mix poorly. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (const letter of text) value = Math.imul(value ^ letter.charCodeAt(0), 0x01000193);
  return value >>> 9;
}
