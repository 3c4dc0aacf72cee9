import * as z from "zod";
import { closest, suggest } from "../../text/suggest.ts";
import { RULE_LIMITS } from "../limits.ts";
import { compilePattern, type PatternBudget, vettedPattern } from "../pattern.ts";
import { clip, counted, listed, quoted } from "../reasons.ts";
import { compareDecimals, decimalOf } from "../records/decimal.ts";
import { type Cell, textOf } from "../records/records.ts";
import {
  carries,
  EXPECTED,
  likelyCause,
  spells,
  VALUE_TYPES,
  type ValueType,
} from "../records/value_types.ts";
import type { RuleFault } from "../rule.ts";
import { foldCase } from "../spelling.ts";

function unknownType(input: unknown): string {
  if (typeof input === "string") {
    return `unknown type ${quoted(input)}; ${suggest(input, VALUE_TYPES)}`;
  }
  return `expected a type: one of ${VALUE_TYPES.join(", ")}`;
}

const typeSchema = z.enum(VALUE_TYPES, { error: (issue) => unknownType(issue.input) });
const boundSchema = z.union([z.number(), z.string().max(10)], {
  error: "expected a number, or a date as YYYY-MM-DD",
});

const detailedSchema = z.strictObject({
  type: typeSchema.describe("What each value must be. A date is ISO 8601."),
  optional: z.boolean().optional().describe("Whether a value, or the whole column, may be absent."),
  enum: z.array(z.union([z.string().max(RULE_LIMITS.phraseChars), z.number(), z.boolean()]))
    .min(1, "list at least one value").max(RULE_LIMITS.enumValues).optional()
    .describe("The only values allowed."),
  pattern: z.string().min(1).max(RULE_LIMITS.patternChars).optional()
    .describe("An RE2 pattern that must match in each value. Use ^ and $ to match all of it."),
  min: boundSchema.optional().describe("The least number, earliest date or shortest string."),
  max: boundSchema.optional().describe("The greatest number, latest date or longest string."),
});

/** One column of a `table` rule: a type's name, or a type with conditions. */
export const columnSchema = z.union([typeSchema, detailedSchema], {
  // A union reports only that no branch fits. This finds the fault in the branch that was meant.
  error: ({ input }) => {
    if (typeof input !== "object" || input === null) return unknownType(input);
    const issue = detailedSchema.safeParse(input).error?.issues[0];
    return issue && [...issue.path.slice(0, 1), issue.message].join(": ");
  },
});

export type Column = z.infer<typeof detailedSchema>;

export function detailed(column: z.infer<typeof columnSchema>): Column {
  return typeof column === "string" ? { type: column } : column;
}

/** What can be wrong with one cell, gravest first. */
export const CELL_CODES = [
  "missing_value",
  "wrong_type",
  "not_in_enum",
  "out_of_range",
  "pattern_mismatch",
] as const;

interface CellFault {
  readonly code: typeof CELL_CODES[number];
  readonly expected: string;
}

/** Why no value could satisfy `column`. Paths lead from the column. */
export function vetColumn(column: Column): RuleFault[] {
  const { type, min, max, pattern } = column;
  const faults: RuleFault[] = [];
  for (const end of ["min", "max"] as const) {
    const message = column[end] === undefined ? undefined : boundFault(type, column[end]);
    if (message !== undefined) faults.push({ path: [end], message });
  }
  if (faults.length === 0 && min !== undefined && max !== undefined) {
    if (min > max) {
      faults.push({ path: ["min"], message: `min (${min}) is above max (${max}); swap them` });
    } else if (type === "integer" && Math.ceil(Number(min)) > Number(max)) {
      faults.push({
        path: ["min"],
        message: `no integer lies from ${min} to ${max}; use type number`,
      });
    }
  }
  if (type === "string" && max === 0) {
    faults.push({ path: ["max"], message: "max is a string's length, so it must be 1 or more" });
  }
  const compiled = pattern === undefined ? undefined : compilePattern(pattern);
  if (compiled?.ok === false) faults.push({ path: ["pattern"], message: compiled.fault });
  return faults;
}

/** Why a value in the `enum` of an otherwise sound column could never pass. */
export function vetEnum(column: Column, budget: PatternBudget): RuleFault[] {
  if (column.enum === undefined) return [];
  const check = cellChecker({ ...column, enum: undefined, optional: false }, false, budget);
  return column.enum.flatMap((value, index) => {
    const fault = check(String(value));
    let message = fault &&
      `${
        quoted(String(value))
      } could never pass, since the column expects ${fault.expected}; change or remove it`;
    if (
      typeof value === "number" &&
      (column.type === "string" || Math.abs(value) > Number.MAX_SAFE_INTEGER)
    ) {
      message =
        `${value} was read as a number, which may have lost zeros or digits; put it in quotes`;
    }
    return message === undefined ? [] : [{ path: ["enum", index], message }];
  });
}

function boundFault(type: ValueType, bound: number | string): string | undefined {
  switch (type) {
    case "boolean":
      return "a boolean has no min or max; remove it";
    case "date":
      return spells("date", String(bound)) ? undefined : "write a date's bound as YYYY-MM-DD";
    case "string":
      return Number.isInteger(bound) && Number(bound) >= 0
        ? undefined
        : "a string's bound is its length; write a whole number";
    case "integer":
    case "number":
      return typeof bound === "number" ? undefined : "write the bound as a number, without quotes";
  }
}

/**
 * Makes the test of one cell against a vetted column. `typed` says that cells come from JSON.
 * The caller must look at `budget.spent`: a pattern that was refused shows as a mismatch.
 */
export function cellChecker(
  column: Column,
  typed: boolean,
  budget: PatternBudget,
): (cell: Cell) => CellFault | undefined {
  const { type } = column;
  const conditions = conditionsOf(column, budget);
  const missing: CellFault = { code: "missing_value", expected: EXPECTED[type] };
  const mistyped: CellFault = { code: "wrong_type", expected: EXPECTED[type] };
  return (cell) => {
    const text = textOf(cell);
    if (cell === undefined || text === "") return column.optional ? undefined : missing;
    if (!spells(type, text) || (typed && !carries(type, cell))) return mistyped;
    for (const condition of conditions) if (!condition.holds(text)) return condition;
    return undefined;
  };
}

/** The sentence for a cell that failed. */
export function explainCell(column: Column, cell: Cell, { code, expected }: CellFault): string {
  const text = textOf(cell);
  if (code === "missing_value") return `expected ${expected}, found no value`;
  const found = typeof cell === "object" ? `the JSON ${cell.kind} ${clip(text)}` : quoted(text);
  let cause: string | undefined;
  if (code === "wrong_type" && !spells(column.type, text)) cause = likelyCause(column.type, text);
  else if (code === "wrong_type" && typeof cell === "string") cause = "write it without quotes";
  else if (code === "wrong_type") cause = "write it as a string, in quotes";
  else if (code === "not_in_enum") {
    const near = closest(text, column.enum?.map(String) ?? []);
    cause = near && `did you mean ${quoted(near)}?`;
  }
  return `expected ${expected}, found ${found}${cause === undefined ? "" : `: ${cause}`}`;
}

interface Condition extends CellFault {
  holds(text: string): boolean;
}

function conditionsOf(column: Column, budget: PatternBudget): Condition[] {
  const { type } = column;
  const conditions: Condition[] = [];
  if (column.enum !== undefined) {
    const values = column.enum.map(String);
    const allowed = new Set(values.map((value) => identity(type, value)));
    const holds = (text: string): boolean => allowed.has(identity(type, text));
    conditions.push({ code: "not_in_enum", expected: `one of ${listed(values)}`, holds });
  }
  for (const [bound, side] of [[column.min, 1], [column.max, -1]] as const) {
    if (bound === undefined) continue;
    const compare = comparer(type, bound);
    const expected = type === "date"
      ? `${bound} or ${side === 1 ? "later" : "earlier"}`
      : `at ${side === 1 ? "least" : "most"} ${
        type === "string" ? counted(Number(bound), "character") : bound
      }`;
    conditions.push({ code: "out_of_range", expected, holds: (text) => compare(text) * side >= 0 });
  }
  if (column.pattern !== undefined) {
    const pattern = vettedPattern(column.pattern);
    const holds = (text: string): boolean => budget.test(pattern, text) === true;
    conditions.push({
      code: "pattern_mismatch",
      expected: `a match for /${pattern.source}/`,
      holds,
    });
  }
  return conditions;
}

/** What two spellings of one value share, such as `1.50` and `1.5`, or `TRUE` and `true`. */
function identity(type: ValueType, text: string): string {
  if (type === "boolean") return foldCase(text);
  if (type === "string" || type === "date") return text;
  const { sign, digits, magnitude } = decimalOf(text);
  return `${sign} ${digits} ${magnitude}`;
}

/** Makes a function whose sign says on which side of `bound` a value lies. */
function comparer(type: ValueType, bound: number | string): (text: string) => number {
  if (type === "string") return (text) => codePoints(text) - Number(bound);
  if (type === "date") return (text) => text.startsWith(String(bound)) ? 0 : text < bound ? -1 : 1;
  const limit = decimalOf(bound);
  return (text) => compareDecimals(decimalOf(text), limit);
}

function codePoints(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += text.codePointAt(at)! > 0xffff ? 2 : 1) count++;
  return count;
}
