import { type Unreadable, unreadable } from "../file_text.ts";
import { RULE_LIMITS } from "../limits.ts";
import { type Details, listed, quoted } from "../reasons.ts";
import { foldName, trimSpace, unifyLineEnds } from "../spelling.ts";
import { closest } from "../../text/suggest.ts";

/** A JSON value that is not a string, as it was written: a long number keeps every digit. */
export interface JsonCell {
  readonly kind: "number" | "boolean" | "array" | "object";
  readonly text: string;
}

/** One value. `undefined` is a JSON `null`, or a field that the record does not have. */
export type Cell = string | JsonCell | undefined;

/** The columns that a rule reads. No other is kept. */
export interface Wanted {
  readonly required: readonly string[];
  readonly optional?: readonly string[];
}

/** The records of one file, by column. */
export interface Records {
  readonly file: string;
  /** Whether values carry their own types, as in JSON. In CSV every value is a string. */
  readonly typed: boolean;
  /** The names of all its columns, wanted or not, as the file spells them. */
  readonly names: readonly string[];
  /** The line on which each record starts. Its length is the number of records. */
  readonly lines: readonly number[];
  /** A wanted column, with one cell for each record. */
  column(name: string): readonly Cell[];
}

export type Reading = { readonly ok: true; readonly records: Records } | Unreadable;

/** Ends a reading from deep inside a parser. `readRecords` turns it into its result. */
export class ReadingStopped extends Error {
  readonly result: Unreadable;

  constructor(code: string, details: Details, problem: string) {
    super(problem);
    this.result = unreadable(code, details, problem);
  }
}

/** A cell's text, with LF line ends. It is empty where the value is absent or all white space. */
export function textOf(cell: Cell): string {
  if (typeof cell !== "string") return cell?.text ?? "";
  return trimSpace(cell) === "" ? "" : unifyLineEnds(cell);
}

/** Where a record lies, for a reason. `index` counts from 0. */
export function placeOf(records: Records, index: number, field?: string): Details {
  return { file: records.file, line: records.lines[index], row: index + 1, field };
}

/** Collects the wanted columns of a file, within the limits. Each has a numbered slot. */
export class RecordsBuilder {
  readonly file: string;
  readonly #required: readonly string[];
  readonly #slots = new Map<string, number>();
  readonly #columns: Cell[][] = [];
  readonly #lines: number[] = [];
  #names: readonly string[] = [];

  constructor(file: string, { required, optional = [] }: Wanted) {
    this.file = file;
    this.#required = required;
    for (const name of [...required, ...optional].map(foldName)) {
      if (!this.#slots.has(name)) this.#slots.set(name, this.#columns.push([]) - 1);
    }
  }

  get count(): number {
    return this.#lines.length;
  }

  /** The slot of the wanted column that the file calls `name`, if it is one. */
  slotOf(name: string): number | undefined {
    return name.length > 2 * RULE_LIMITS.nameChars ? undefined : this.#slots.get(foldName(name));
  }

  /** Starts a record, with every cell absent. */
  open(line: number): void {
    const count = this.#lines.push(line);
    if (count > RULE_LIMITS.records || count * this.#columns.length > RULE_LIMITS.cellsRead) {
      const problem = `the file has over ${count - 1} records, the most that this rule can read`;
      throw new ReadingStopped("too_large", { file: this.file, line }, `${problem}; split it`);
    }
    for (const column of this.#columns) column.push(undefined);
  }

  set(slot: number, cell: Cell): void {
    this.#columns[slot]![this.#lines.length - 1] = cell;
  }

  /** Stops the reading unless `names`, the file's own, hold every required column. */
  requireAmong(names: readonly string[], line: number | undefined): void {
    this.#names = names;
    const present = new Set(names.map((name) => this.slotOf(name)));
    const missing = [...new Set(this.#required)].filter((name) => !present.has(this.slotOf(name)));
    const field = missing[0];
    if (field === undefined) return;
    const near = closest(field, names.filter((name) => this.slotOf(name) === undefined));
    throw new ReadingStopped(
      "missing_column",
      { file: this.file, line, expected: missing.join(", "), found: names.join(", ") },
      `no column is named ${listed(missing)}; ` +
        (near === undefined ? "" : `is ${quoted(near)} meant to be ${quoted(field)}? `) +
        (names.length === 0 ? "the records have no fields" : `found ${listed(names)}`) +
        (line === undefined ? "" : " in the row that was taken for the header"),
    );
  }

  finish(typed: boolean): Records {
    const column = (name: string): readonly Cell[] => {
      const slot = this.slotOf(name);
      if (slot === undefined) throw new Error(`Cannot give column "${name}": it was not read`);
      return this.#columns[slot]!;
    };
    return { file: this.file, typed, names: this.#names, lines: this.#lines, column };
  }
}
