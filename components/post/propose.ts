import { readText, type Unreadable } from "../../protocol/rules/file_text.ts";
import { RULE_LIMITS } from "../../protocol/rules/limits.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { findLayout } from "../../protocol/rules/records/layout.ts";
import { keysOf } from "../../protocol/rules/records/keys.ts";
import { readRecords } from "../../protocol/rules/records/read.ts";
import { type Records, RecordsBuilder, textOf } from "../../protocol/rules/records/records.ts";
import { spells, type ValueType } from "../../protocol/rules/records/value_types.ts";
import type { Output } from "../../protocol/rules/rule.ts";

export interface ProposedColumn {
  readonly name: string;
  readonly type: ValueType;
  readonly optional: boolean;
}

/** What a clean copy of a table would look like. */
export interface Proposal {
  readonly ok: true;
  readonly rows: number;
  readonly columns: readonly ProposedColumn[];
  /** Empty if no column, and no pair of them, tells the rows apart. */
  readonly key: readonly string[];
  /** Where the file may not have been read as its owner means it. */
  readonly doubts: readonly string[];
}

/** Keys that a mission file cannot hold. */
export const RESERVED_NAMES: readonly string[] = ["__proto__", "<<"];

/** The table is yet to be cleaned, so a type or a key need fit only this share of its rows. */
const MOST = 0.75;
/** Types are judged by this many rows, spread over the file. */
const SAMPLED_ROWS = 2000;
/** A key is looked for among this many columns, and a pair among the first few of those. */
const KEY_COLUMNS = { alone: 12, paired: 4 };

const PLACEHOLDER = /^(?:n\/?a|#n\/a|null|nan|[-\u2013\u2014?])$/i;
const AMOUNT = /^[-\u2212(]?[$€£¥]? ?-?\d[\d.,'\u2019 \u00a0\u202f]*\s?[%$€£¥)]?$/;
const DIGIT_DATE = /^(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){1,2})(?:[ T,].*)?$/;
const WORD_DATE = /^(?:\d\d?\.?[ -]\p{L}{3,9}\.?[ -]|\p{L}{3,9}\.? \d\d?,? )(?:\d\d){1,2}$/u;
/** Digits that name something: as a number they would lose a zero, a plus or their last digits. */
const CODE = /^(?:0\d+|\+\d[\d ]{6,}|\d{16,})$/;
const YEAR = /^(?:19|20)\d\d$/;
/** How a spreadsheet writes the days from 1982 to 2064 when their format is lost, or none. */
const DAY_COUNT = /^(?:[3-5]\d{4}(?:\.\d+)?)?$/;
const DATE_NAME = /date|day$|born|since|due|ed$|[ _](?:at|on)$/i;
const TOTAL = /^(?:grand |sub)?(?:totals?|sum|summe|gesamt):?$/i;
const CODE_NAME = /phone|mobile|\btel\b|\bfax\b|\bzip|post(?:al)?.?code/i;
const KEY_NAME = /(?:^|[^a-z])(?:id|key|no|nr|number|code|sku|ref|uuid)\.?$|^#$/i;

/** Proposes columns, types and a key for a file of records, read as the rules will read it. */
export function proposeTable(file: Output): Proposal | Unreadable {
  const header = readRecords(file, { required: [] });
  if (!header.ok) return header;
  const names = header.records.names
    .filter((name) => !RESERVED_NAMES.includes(name) && name.length <= RULE_LIMITS.nameChars)
    .slice(0, RULE_LIMITS.columns);
  const reading = readRecords(file, { required: [], optional: names });
  if (!reading.ok) return reading;
  const { records } = reading;
  const columns = names.map((name) => columnOf(records, name));
  const [rows, key] = [records.lines.length, keyOf(records, columns)];
  return { ok: true, rows, columns, key, doubts: doubtsOf(file, records, columns) };
}

function doubtsOf(file: Output, records: Records, columns: readonly ProposedColumn[]): string[] {
  const doubts: string[] = [];
  const names = columns.map(({ name }) => name);
  // A year may well head a column of amounts.
  const isValue = ({ name, type }: ProposedColumn): boolean =>
    !YEAR.test(name) && (type === "string" ? CODE.test(name) : typeOf("", [name]) === type);
  if (!records.typed && columns.some(isValue)) {
    doubts.push(
      `The row ${listed(names)} was taken for the columns' names, but looks like data. ` +
        "If it is, add a row of names above it, and attach the file again.",
    );
  }
  const stray = strayRow(records, columns);
  if (stray !== undefined) {
    doubts.push(
      `Line ${stray} looks like a row of totals or units, but was read as data. If it is not ` +
        "data, delete it, and attach the file again.",
    );
  }
  const serials = columns.filter(({ name, type }) =>
    type !== "string" && DATE_NAME.test(name) &&
    records.column(name).every((cell) => DAY_COUNT.test(textOf(cell)))
  );
  if (serials.length > 0) {
    doubts.push(
      `The numbers in ${listed(serials.map(({ name }) => name))} may be a spreadsheet's dates. ` +
        "If so, format them as dates there, and attach the file again.",
    );
  }
  const unnamed = records.typed ? [] : unnamedColumns(file, names);
  if (unnamed.length > 0) {
    doubts.push(
      `No rule checks a column with no name (number ${unnamed.join(", ")}), so a helper may ` +
        "drop it. To keep it, name it and attach the file again.",
    );
  }
  const omitted = records.names.filter((name) => !names.includes(name));
  if (omitted.length > 0) {
    doubts.push(
      `No rule checks ${listed(omitted)}: a rule takes ${RULE_LIMITS.columns} columns, with ` +
        `plain names of up to ${RULE_LIMITS.nameChars} characters.`,
    );
  }
  return doubts;
}

/** The line of a last row that sums up, or of a first row that has words where others have values. */
function strayRow(records: Records, columns: readonly ProposedColumn[]): number | undefined {
  const rowAt = (index: number): string[] =>
    columns.map(({ name }) => textOf(records.column(name).at(index)).trim());
  if (records.lines.length < 3) return undefined;
  if (TOTAL.test(rowAt(-1).find(Boolean) ?? "")) return records.lines.at(-1);
  const values = rowAt(0).filter((_, at) => !["string", "boolean"].includes(columns[at]!.type));
  const isWords = values.length > 1 && !values.some((text) => /\d\d|^\d/.test(text));
  return isWords ? records.lines[0] : undefined;
}

/** The places, from 1, of the header's empty cells before its last name. */
function unnamedColumns(file: Output, names: readonly string[]): number[] {
  const read = readText(file);
  const builder = new RecordsBuilder(file.name, { required: names });
  const cells = read.ok ? findLayout(read.text, builder)?.header.cells ?? [] : [];
  return cells.slice(0, cells.findLastIndex(Boolean)).flatMap((cell, at) => cell ? [] : at + 1);
}

function columnOf(records: Records, name: string): ProposedColumn {
  const cells = records.column(name).map((cell) => textOf(cell).trim());
  const values = cells.filter((text) => text !== "" && !PLACEHOLDER.test(text));
  const step = Math.ceil(values.length / SAMPLED_ROWS);
  const type = typeOf(name, values.filter((_, index) => index % step === 0));
  return { name, type, optional: values.length < cells.length };
}

function typeOf(name: string, values: readonly string[]): ValueType {
  const mostly = (fits: (text: string) => boolean): boolean =>
    values.filter((text) => text.length <= 64 && fits(text)).length >= MOST * values.length;
  if (values.length === 0 || CODE_NAME.test(name)) return "string";
  if (mostly((text) => DIGIT_DATE.test(text) || WORD_DATE.test(text))) return "date";
  if (values.every((text) => /^(?:true|false|yes|no)$/i.test(text))) return "boolean";
  const isNumber = (text: string): boolean => spells("number", text) || AMOUNT.test(text);
  if (values.some((text) => CODE.test(text)) || !mostly(isNumber)) return "string";
  // An id such as 12a is no slip to be mended.
  if (KEY_NAME.test(name) && !values.every((text) => spells("integer", text))) return "string";
  return values.filter(isNumber).every((text) => spells("integer", text)) ? "integer" : "number";
}

/** Keys are compared as text, so a column whose values a helper must respell cannot be one. */
function keyOf(records: Records, columns: readonly ProposedColumn[]): string[] {
  const usable = columns.filter(({ name, type, optional }) =>
    !optional && type !== "boolean" &&
    records.column(name).every((cell) => spells(type, textOf(cell)))
  );
  const names = (...types: ValueType[]): string[] =>
    usable.filter(({ type }) => types.includes(type)).map(({ name }) => name);
  const ids = names("string", "integer").filter((name) => KEY_NAME.test(name));
  // Amounts may all differ by chance. Only in the first column is a number likely to name its row.
  const others = names("string", "date", "integer")
    .filter((name) => name === columns[0]!.name || !names("integer").includes(name));
  const alone = [...new Set([...ids, ...others])].slice(0, KEY_COLUMNS.alone).map((name) => [name]);
  const few = alone.slice(0, KEY_COLUMNS.paired).flat();
  const pairs = few.flatMap((first, index) => few.slice(index + 1).map((next) => [first, next]));
  const cells = columns.map(({ name }) => records.column(name));
  const differentRows = new Set(
    records.lines.map((_, row) => JSON.stringify(cells.map((column) => column[row]))),
  ).size;
  // Rows that share a key will be merged. Unless they are alike, only an id makes that likely right.
  return [...alone, ...pairs].find((key) => {
    const isId = key.length === 1 && ids.includes(key[0]!);
    return new Set(keysOf(records, key)).size >= (isId ? MOST : 1) * differentRows;
  }) ?? [];
}
