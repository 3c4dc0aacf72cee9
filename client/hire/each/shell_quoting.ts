/** How the shell reads the place where a value is to go. */
export type Quoting = "" | "'" | '"';

// Expansions whose end is plain to see: they hold no quote, nothing nested and no `case`.
const SIMPLE_EXPANSION = /^(?:\$\((?![^)]*\bcase\b)[^()'"`\\#<]*\)|\$\{[^{}()'"`\\]*\})/;
const READS_TEXT_AS_COMMANDS =
  /(?:^|[\s;&|(/'"])(?:(?:eval|trap|alias|ssh|su|watch)['"]?\s|(?:ba|da|z|k|a)?sh['"]?\s+(?:[^\s;&|]+\s+)*?-[a-z]*c[a-z]*\b)/;

/**
 * The quotes that are open at the end of `before`, the start of a command. `undefined` where no
 * quoting is sure to keep a value as text: in a comment, after a `$` or `\`, and anywhere after a
 * here-document, an expansion that is not simple, or a program that starts another shell.
 */
export function quotingAfter(before: string): Quoting | undefined {
  if (READS_TEXT_AS_COMMANDS.test(before)) return undefined;
  let open = "" as Quoting;
  let startsWord = true;
  for (let at = 0; at < before.length; at++) {
    const char = before[at]!;
    const rest = before.slice(at);
    const isComment = open === "" && startsWord && char === "#";
    startsWord = open === "" && /[ \t\n;&|()<>]/.test(char);
    if (open === "'") open = char === "'" ? "" : open;
    else if (isComment) {
      if (!rest.includes("\n")) return undefined;
      at += rest.indexOf("\n") - 1;
    } else if (char === "\\") {
      // A line's continuation vanishes, so it could join the two halves of any other construct.
      const joins = rest[1] === "\n";
      if (rest.length === 1 || (joins && !/[ \t]/.test(before[at - 1] ?? " "))) return undefined;
      startsWord = joins && open === "";
      at++;
    } else if (SIMPLE_EXPANSION.test(rest)) at += SIMPLE_EXPANSION.exec(rest)![0].length - 1;
    else if (/^(?:`|\$(?:[({[]|$))/.test(rest)) return undefined;
    else if (open === '"') open = char === '"' ? "" : open;
    else if (/^(?:<<|\$'|\(\(|\[\[)/.test(rest)) return undefined;
    else if (char === "'" || char === '"') open = char;
  }
  return open;
}

/** `value` as a part of a word that the shell reads to the letter, where `open` quotes stand. */
export function shellText(value: string, open: Quoting): string {
  const inSingleQuotes = value.replaceAll("'", `'"'"'`);
  return open === "'" ? inSingleQuotes : `${open}'${inSingleQuotes}'${open}`;
}
