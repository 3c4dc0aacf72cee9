/**
 * Visits each match of a global pattern that cannot match the empty string. Unlike `matchAll`, it
 * does not copy the pattern, which costs more than searching a short message does.
 */
export function eachMatch(
  pattern: RegExp,
  text: string,
  visit: (match: RegExpExecArray) => void,
): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match !== null; match = pattern.exec(text)) visit(match);
}

/** The same for a sticky pattern that begins with `first`, to which a plain search jumps faster. */
export function eachMatchAt(
  first: string,
  pattern: RegExp,
  text: string,
  visit: (match: RegExpExecArray) => void,
): void {
  for (let at = text.indexOf(first); at !== -1;) {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) visit(match);
    at = text.indexOf(first, at + (match?.[0].length ?? 1));
  }
}

/** Up to `length` characters that end at `offset`, on its line. */
export function lineBefore(text: string, offset: number, length: number): string {
  const before = text.slice(Math.max(0, offset - length), offset);
  return before.slice(before.lastIndexOf("\n") + 1);
}
