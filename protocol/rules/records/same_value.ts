import { createScanner } from "jsonc-parser";
import { collapseSpace, compose, foldCase, trimSpace } from "../spelling.ts";
import { DECIMAL, decimalOf } from "./decimal.ts";
import { type Cell, textOf } from "./records.ts";
import { likelyCause, spells } from "./value_types.ts";

/** No number or date that a spreadsheet writes is longer. */
const TYPED_CHARS = 64;
// A zero or a plus in front belongs to a code or a phone number, and losing it loses meaning.
const CODE = /^\+|^-?0\d/;
const AMBIGUOUS_COMMA = /^-?[1-9]\d{0,2},\d{3}$/;
const WITH_POINT = /^-?[1-9]\d{0,2}(?:[,' ]\d{3})+(?:\.\d+)?$/;
const WITH_COMMA = /^-?(?:\d+|[1-9]\d{0,2}(?:[.' ]\d{3})+),\d+$/;
const TYPOGRAPHIC = /[\u2018\u2019\u201c\u201d\u2212]/g;
const PLAIN: Readonly<Record<string, string>> = {
  "\u2018": "'",
  "\u2019": "'",
  "\u201c": '"',
  "\u201d": '"',
  "\u2212": "-",
};
const YEAR_FIRST =
  /^(\d{4})([-/])(\d\d?)\2(\d\d?)(?:[T ](\d\d?):(\d\d)(?::(\d\d)(?:\.0+|(\.\d+))?)?(Z|[+-]\d\d:\d\d)?)?$/;
const YEAR_LAST = /^ *(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)/;

/** How a column writes dates that end with the year: `none` if it has no such date. */
export type DateOrder = "day" | "month" | "none" | "unclear";

/** The order that a column's own dates prove, as `31/01/2024` does for `01/02/2024`. */
export function dateOrderOf(column: readonly Cell[]): DateOrder {
  let [any, day, month] = [false, false, false];
  for (const cell of column) {
    const match = typeof cell === "string" && YEAR_LAST.exec(cell);
    if (!match) continue;
    any = true;
    day ||= Number(match[1]) > 12;
    month ||= Number(match[3]) > 12;
  }
  return !any ? "none" : day === month ? "unclear" : day ? "day" : "month";
}

/** A text that two cells share if they hold one value, however each was saved. */
export function valueOf(cell: Cell, order: DateOrder): string {
  const nested = typeof cell === "object" && (cell.kind === "array" || cell.kind === "object");
  const text = compose(trimSpace(collapseSpace(nested ? compact(cell.text) : textOf(cell))))
    .replace(TYPOGRAPHIC, (sign) => PLAIN[sign]!);
  if (text.length > TYPED_CHARS) return `text ${text}`;
  if (spells("boolean", text)) return `boolean ${foldCase(text)}`;
  const yearFirst = order === "day" || order === "month"
    ? text.replace(YEAR_LAST, order === "day" ? "$4-$3-$1" : "$4-$1-$3")
    : text;
  return numberOf(text) ?? dateOf(yearFirst) ?? `text ${text}`;
}

/** What may have turned `expected` into `found`, if a tool is the likely cause. Only wording. */
export function likelyChange(expected: string, found: string): string | undefined {
  if (found === "" || expected.length > TYPED_CHARS) return undefined;
  if (foldCase(expected) === foldCase(found)) return "the letter case differs";
  if (CODE.test(expected) && expected.replace(/^\+?0*/, "") === found) {
    return "it has lost what stood in front, as in a spreadsheet's column of numbers";
  }
  if (dateOf(expected)) return dateOf(found) ? undefined : likelyCause("date", found);
  if (numberOf(expected) === undefined) return undefined;
  if (found.replaceAll(".", "") === expected) {
    return "a point is read as a decimal point; leave out thousands separators";
  }
  if (/^[\d.,]+e\+\d+$/i.test(found)) return likelyCause("integer", found);
  return numberOf(found) ? undefined : likelyCause("number", found);
}

function numberOf(text: string): string | undefined {
  if (CODE.test(text) || AMBIGUOUS_COMMA.test(text)) return undefined;
  const plain = WITH_POINT.test(text)
    ? text.replace(/[^\d.-]/g, "")
    : WITH_COMMA.test(text)
    ? text.replace(/[^\d,-]/g, "").replace(",", ".")
    : text;
  if (!DECIMAL.test(plain)) return undefined;
  const { sign, digits, magnitude } = decimalOf(plain);
  return `number ${sign} ${digits} ${magnitude}`;
}

function dateOf(text: string): string | undefined {
  const match = YEAR_FIRST.exec(text);
  if (!match) return undefined;
  const [, year, , month, day, hour = 0, minute = 0, second = 0, fraction = "", zone = ""] = match;
  return `date ${[year, month, day, hour, minute, second].map(Number)}${fraction}${zone}`;
}

/** Valid JSON without its layout, and with one spelling of each string. */
function compact(json: string): string {
  const scanner = createScanner(json, true);
  let text = "";
  for (scanner.scan(); scanner.getTokenOffset() < json.length; scanner.scan()) {
    const token = json.slice(scanner.getTokenOffset(), scanner.getPosition());
    text += token.startsWith('"') ? JSON.stringify(scanner.getTokenValue()) : token;
  }
  return text;
}
