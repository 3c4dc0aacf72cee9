import { lineBefore } from "./matches.ts";

const LABEL_REACH_CHARS = 32;
const ROW_CHARS = 1024;

/**
 * Tells whether the value at an offset is called by a name that `label` matches: by the words just
 * before it, or by its column's heading when the first line is a table's header. A bare number
 * means nothing without one: a tenth of all ids pass a card's checksum.
 */
export function labelTest(text: string, label: RegExp): (offset: number) => boolean {
  let column: ((offset: number) => boolean) | undefined;
  return (offset) => {
    const before = lineBefore(text, offset, LABEL_REACH_CHARS);
    // A digit in between means that the label belongs to an earlier value.
    if (label.test(before.slice(lastDigit(before) + 1))) return true;
    column ??= columnTest(text, label);
    return column(offset);
  };
}

function lastDigit(text: string): number {
  let index = text.length - 1;
  while (index >= 0 && !(text[index]! >= "0" && text[index]! <= "9")) index--;
  return index;
}

/** Offsets must be asked for in order: the table is walked once, from the top. */
function columnTest(text: string, label: RegExp): (offset: number) => boolean {
  const header = text.slice(0, ROW_CHARS).split(/[\r\n]/, 1)[0]!;
  const delimiter = /[\t;,|]/.exec(header)?.[0] ?? ",";
  const labelled = header.split(delimiter)
    .map((name) => name.length <= LABEL_REACH_CHARS && !/[\d:=]{2}/.test(name) && label.test(name));
  if (!labelled.includes(true)) return () => false;
  let position = 0;
  let column = 0;
  let isQuoted = false;
  return (offset) => {
    for (; position < offset; position++) {
      const char = text[position];
      if (char === "\n") [column, isQuoted] = [0, false];
      else if (char === '"') isQuoted = !isQuoted;
      else if (char === delimiter && !isQuoted) column++;
    }
    return offset > header.length && labelled[column] === true;
  };
}
