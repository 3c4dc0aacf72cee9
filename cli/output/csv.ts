import { plainText } from "./plain_text.ts";

/** Null is an empty cell. */
export type Cell = string | number | null;

/** Without it, Excel reads the file in the machine's code page. */
const BYTE_ORDER_MARK = "\ufeff";

/** A table for a spreadsheet, in which text stays text. */
export function csvText(rows: readonly (readonly Cell[])[]): string {
  return BYTE_ORDER_MARK + rows.map((row) => `${row.map(cellText).join(",")}\r\n`).join("");
}

function cellText(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  // What starts with anything but a letter may be taken for a formula, a number or a date. A
  // spreadsheet that parts cells at semicolons or tabs would find such a start after one, too.
  const text = plainText(cell).replace(/^(?=\P{L})|(?<=[;\t\n])(?=\s*["=+@-])/gu, "'");
  return `"${text.replaceAll('"', '""')}"`;
}
