import { DECIMAL } from "./decimal.ts";
import type { JsonCell } from "./records.ts";

export const VALUE_TYPES = ["string", "integer", "number", "boolean", "date"] as const;
export type ValueType = typeof VALUE_TYPES[number];

/** Each type as a reason names it. */
export const EXPECTED: Readonly<Record<ValueType, string>> = {
  string: "a string",
  integer: "an integer",
  number: "a number",
  boolean: "true or false",
  date: "an ISO 8601 date (YYYY-MM-DD)",
};

const INTEGER = /^[+-]?\d+$/;
const BOOLEAN = /^(?:true|false)$/i;
const DATE =
  /^(\d{4})-(\d\d)-(\d\d)(?:T(?:[01]\d|2[0-3]):[0-5]\d(?::(?:[0-5]\d|60)(?:\.\d+)?)?(?:Z|[+-](?:[01]\d|2[0-3])(?::?[0-5]\d)?)?)?$/;

/** The kind of JSON value that carries each type. */
const JSON_KIND: Readonly<Record<ValueType, JsonCell["kind"] | "string">> = {
  string: "string",
  integer: "number",
  number: "number",
  boolean: "boolean",
  date: "string",
};

/** Whether `text` spells a value of `type`. */
export function spells(type: ValueType, text: string): boolean {
  switch (type) {
    case "string":
      return true;
    case "integer":
      return INTEGER.test(text);
    case "number":
      return DECIMAL.test(text);
    case "boolean":
      return BOOLEAN.test(text);
    case "date":
      return isDate(text);
  }
}

/** Whether a JSON value is of the kind that carries `type`. */
export function carries(type: ValueType, cell: string | JsonCell): boolean {
  return (typeof cell === "string" ? "string" : cell.kind) === JSON_KIND[type];
}

function isDate(text: string): boolean {
  const match = DATE.exec(text);
  if (match === null) return false;
  const [year, month, day] = [Number(match[1]), Number(match[2]), Number(match[3])];
  const leap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  const days = [31, leap ? 29 : 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1] ?? 0;
  return day >= 1 && day <= days;
}

type Mistake = readonly [looksLike: RegExp, cause: string];

const ANY_MISTAKES: readonly Mistake[] = [
  [/^[ \t\u00a0]|[ \t\n\u00a0]$/, "it has white space around it; remove that"],
  [
    /^(?:n\/?a|#n\/a|null|none|nan|nil|[-\u2013\u2014?])$/i,
    "it is a placeholder; give the value, or leave an optional cell empty",
  ],
  [/^#[A-Z/0]+[!?]$|^#+$/, "it is a spreadsheet's error; mend the formula or widen the column"],
  [/[\u0660-\u0669\u06f0-\u06f9\u0966-\u096f\uff10-\uff19]/, "write its digits as 0 to 9"],
  [/^(?:=|')/, "it has a spreadsheet's = or ' in front; write the plain value"],
];

const NUMBER_MISTAKES: readonly Mistake[] = [
  [/^[+-]?(?:inf|infinity|∞)$/i, "it is not finite"],
  [
    /^[+-]?[1-9]\d{0,2},\d{3}$/,
    "its comma is a decimal comma or a thousands separator; write a decimal point, and no separators",
  ],
  [/^[+-]?\d*,\d+(?:e[+-]?\d+)?$/i, "it has a decimal comma; write a decimal point"],
  [
    /^[+-]?\d{1,3}(?:[. \u00a0\u202f]\d{3})+,\d+$/,
    "it has a decimal comma and thousands separators; write a decimal point, and no separators",
  ],
  [
    /^[+-]?\d{1,3}(?:[,'\u2019_ \u00a0\u202f]\d{2,3})+(?:\.\d+)?$|^[+-]?\d{1,3}(?:\.\d{3}){2,}$/,
    "it has thousands separators; leave them out",
  ],
  [/^[\u2212\u2013]\d|^\([\d.,]+\)$|^[\d.,]+-$/, "its minus sign is not a plain - in front"],
  [
    /^-?[$€£¥] ?-?[\d.,]+$|^-?[\d.,]+[ \u00a0]?[%$€£¥a-z]+$/i,
    "it has a unit or a currency sign; write the number alone",
  ],
];

const MISTAKES: Readonly<Record<ValueType, readonly Mistake[]>> = {
  string: [],
  number: NUMBER_MISTAKES,
  integer: [
    [
      /^[+-]?[\d.,]+e[+-]?\d+$/i,
      "it is in scientific notation, in which a spreadsheet drops digits; write every digit",
    ],
    [/^[+-]?\d*\.\d+$/, "it has a decimal point; write digits only"],
    ...NUMBER_MISTAKES,
  ],
  boolean: [[/^(?:yes|no|y|n|t|f|on|off|0|1)$/i, "that is another spelling of a boolean"]],
  date: [
    [DATE, "the calendar has no such day"],
    [/^\d{4}-\d\d-\d\d \d\d?:/, "its time follows a space; write a T there, or the date alone"],
    [/^\d{5}(?:\.\d+)?$/, "it may be a spreadsheet's day number; format the column as YYYY-MM-DD"],
    [/^\d{4}(?:-\d\d)?$/, "it has no day"],
    [/\d.*\d/, "that is another spelling of a date; write year, month and day, as in 2024-01-31"],
  ],
};

/** Why `text` is not of `type`, where it is a mistake that people often make. Only wording. */
export function likelyCause(type: ValueType, text: string): string | undefined {
  if (text.length > 64) return undefined;
  return [...ANY_MISTAKES, ...MISTAKES[type]].find(([looksLike]) => looksLike.test(text))?.[1];
}
