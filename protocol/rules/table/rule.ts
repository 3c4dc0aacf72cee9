import * as z from "zod";
import {
  CELL_CODES,
  cellChecker,
  type Column,
  columnSchema,
  detailed,
  explainCell,
  vetColumn,
  vetEnum,
} from "./column.ts";
import { failUnreadable } from "../file_text.ts";
import { RULE_LIMITS } from "../limits.ts";
import { PatternBudget } from "../pattern.ts";
import { brokenEnd, rangeSchema, vetRange } from "../range.ts";
import { counted, fail, Findings, listed, quoted, reason } from "../reasons.ts";
import {
  columnNameSchema,
  emptyKeyReason,
  indexKeys,
  type Key,
  keyColumns,
  keyField,
  keyParts,
  keySchema,
  keysOf,
  sameColumn,
  vetKey,
} from "../records/keys.ts";
import { readRecords } from "../records/read.ts";
import { placeOf, type Records, textOf } from "../records/records.ts";
import type { Output, RecomputedRule, RuleFault, RuleResult } from "../rule.ts";
import { foldName } from "../spelling.ts";

const columnsSchema = z.preprocess(
  // Changes nothing. It is here because `z.record` would drop this one name in silence.
  (columns, context) => {
    if (typeof columns === "object" && columns !== null && Object.hasOwn(columns, "__proto__")) {
      context.addIssue('a column cannot be declared as "__proto__"; "proto" matches that header');
    }
    return columns;
  },
  z.record(columnNameSchema, columnSchema, {
    error: (issue) =>
      issue.code === "invalid_type"
        ? "expected each column's name with its type, as in { id: integer, name: string }"
        : undefined,
  }).refine(
    (columns) => Object.keys(columns).length <= RULE_LIMITS.columns,
    `declare at most ${RULE_LIMITS.columns} columns`,
  ),
);

export const tableSchema = z.strictObject({
  rule: z.literal("table"),
  columns: columnsSchema.optional()
    .describe("The columns that each record must have, with their types. Others are allowed."),
  key: keySchema.optional().describe("The column, or columns together, that no two records share."),
  rows: rangeSchema.optional().describe("How many records there may be. By default, at least 1."),
}).describe("The output is a CSV, TSV, JSON array or JSON Lines file with these columns.");

export type TableRule = z.infer<typeof tableSchema>;

const CODES = ["row_count", ...CELL_CODES, "duplicate_key"] as const;
type TableFindings = Findings<typeof CODES[number]>;

/** Passes when each record has the declared columns and types, and no two share a key. */
export const table: RecomputedRule<TableRule> = {
  schema: tableSchema,
  vet: (rule) => Promise.resolve(vetTable(rule)),
  check: (rule, output) => Promise.resolve(checkTable(rule, output)),
};

function columnsOf(rule: TableRule): [name: string, column: Column][] {
  return Object.entries(rule.columns ?? {}).map(([name, column]) => [name, detailed(column)]);
}

function vetTable(rule: TableRule): RuleFault[] {
  const columns = columnsOf(rule);
  if (columns.filter(([, column]) => column.pattern !== undefined).length > RULE_LIMITS.patterns) {
    return [{
      path: ["columns"],
      message: `give at most ${RULE_LIMITS.patterns} columns a pattern`,
    }];
  }
  const faults = [...vetKey(rule.key), ...vetRange("rows", rule.rows ?? {})];
  if (rule.rows?.max === 0 && rule.rows.min === undefined) {
    faults.push({
      path: ["rows", "max"],
      message: "min is 1 by default; add min: 0, or raise max",
    });
  }
  if ((rule.rows?.min ?? 0) > RULE_LIMITS.records) {
    const message = `a file holds at most ${RULE_LIMITS.records} records; lower min`;
    faults.push({ path: ["rows", "min"], message });
  }
  const budget = new PatternBudget();
  const declared = new Map<string, string>();
  for (const [name, column] of columns) {
    const own = vetColumn(column);
    if (own.length === 0) own.push(...vetEnum(column, budget).slice(0, RULE_LIMITS.reasons));
    const twin = declared.get(foldName(name));
    if (twin !== undefined) {
      const message = `${
        quoted(twin)
      } is the same column, since case, spaces, _ and - are ignored; remove one`;
      own.push({ path: [], message });
    }
    declared.set(foldName(name), name);
    if (column.optional && keyColumns(rule.key).some((part) => sameColumn(part, name))) {
      own.push({ path: ["optional"], message: "a key's column cannot be optional; remove this" });
    }
    faults.push(...own.map(({ path, message }) => ({ path: ["columns", name, ...path], message })));
  }
  return faults;
}

function checkTable(rule: TableRule, output: Output): RuleResult {
  const columns = columnsOf(rule);
  const required = columns.filter(([, column]) => !column.optional).map(([name]) => name);
  const reading = readRecords(output, {
    required: [...required, ...keyColumns(rule.key)],
    optional: columns.map(([name]) => name),
  });
  if (!reading.ok) return failUnreadable(reading);
  const { records } = reading;
  const findings: TableFindings = new Findings(CODES);

  const { min = 1, max } = rule.rows ?? {};
  const expected = brokenEnd({ min, max }, records.lines.length, "row");
  if (expected !== undefined) {
    const found = counted(records.lines.length, "row");
    findings.add(
      "row_count",
      () => reason({ file: output.name, expected, found }, `expected ${expected}, found ${found}`),
    );
  }

  const budget = new PatternBudget();
  const checks = columns.map(([name, column]) => (
    { name, column, cells: records.column(name), check: cellChecker(column, records.typed, budget) }
  ));
  for (let index = 0; index < records.lines.length; index++) {
    for (const { name, column, cells, check } of checks) {
      const cell = cells[index];
      const fault = check(cell);
      if (fault === undefined) continue;
      if (budget.spent) {
        const problem =
          "matching the patterns against this much text takes too many steps; shorten the values or the file";
        return fail("too_costly", placeOf(records, index, name), problem);
      }
      findings.add(fault.code, () => {
        const details = {
          ...placeOf(records, index, name),
          expected: fault.expected,
          found: textOf(cell),
        };
        return reason(details, explainCell(column, cell, fault));
      });
    }
  }
  if (rule.key !== undefined) checkKeys(records, rule.key, required, findings);
  return findings.result();
}

function checkKeys(
  records: Records,
  key: Key,
  required: readonly string[],
  findings: TableFindings,
): void {
  const keys = keysOf(records, key);
  // An empty cell in a declared column has been reported already.
  if (!keyColumns(key).every((part) => required.some((name) => sameColumn(part, name)))) {
    keys.forEach((value, index) => {
      if (value === undefined) {
        findings.add("missing_value", () => emptyKeyReason(records, index, key));
      }
    });
  }
  indexKeys(keys, (index, earlier) =>
    findings.add("duplicate_key", () => {
      const parts = keyParts(keys[index]!);
      return reason(
        {
          ...placeOf(records, index, keyField(key)),
          expected: "a unique key",
          found: parts.join(", "),
        },
        `the key ${listed(parts)} is also that of row ${earlier + 1} (line ${
          records.lines[earlier]
        }); merge or remove one`,
      );
    }));
}
