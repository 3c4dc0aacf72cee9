import { GuildError } from "../../../protocol/errors.ts";
import type { Rule } from "../../../protocol/rules/mod.ts";
import {
  indexKeys,
  type Key,
  keyColumns,
  keysOf,
  sameColumn,
} from "../../../protocol/rules/records/keys.ts";
import { RowScanner } from "../../../protocol/rules/records/rows.ts";
import type { Output } from "../../../protocol/rules/rule.ts";
import { foldName } from "../../../protocol/rules/spelling.ts";
import { keyOf } from "./plan.ts";
import { readTable, type Table, tableText } from "./table.ts";

type Delimited = Extract<Table, { format: "delimited" }>;

/** One shard's part of the table, and an output that was accepted for it. */
export interface ShardOutput {
  readonly input: Output;
  readonly output: Output;
}

export interface Joined {
  readonly text: string;
  readonly records: number;
  /** The key that put the records in the input's order. Without one, they are as delivered. */
  readonly key?: Key;
}

/** Whether an output's name or rules say that it holds records. */
export function isTable(name: string, rules: readonly Rule[]): boolean {
  return /\.(csv|tsv|tab|jsonl|ndjson)$/i.test(name) ||
    rules.some(({ rule }) => ["table", "covers", "answers", "quotes"].includes(rule));
}

/**
 * The shards' outputs as one table, in the first one's format. Columns are matched by name, and
 * records whose key is not in the input come last in their shard. Throws if one holds no records.
 */
export function joinOutputs(shards: readonly ShardOutput[], rules: readonly Rule[]): Joined {
  const keys = rules.map(keyOf).filter((key) => key !== undefined);
  const columns = keys.flatMap(keyColumns);
  const parts = shards.map(({ input, output }) => (
    { input: readTable(input, columns), output: readTable(output, columns) }
  ));
  const has = ({ records: { names, lines } }: Table, key: Key): boolean =>
    lines.length === 0 ||
    keyColumns(key).every((column) => names.some((name) => sameColumn(name, column)));
  const key = keys.find((key) =>
    parts.every(({ input, output }) => has(input, key) && has(output, key))
  );
  const tables = parts.map(({ input, output }) => key ? inOrderOf(input, output, key) : output);
  const records = tables.reduce((sum, { written }) => sum + written.length, 0);
  const delimited = tables.filter((table) => table.format === "delimited");
  if (delimited.length === tables.length) return { text: joinDelimited(delimited), records, key };
  if (delimited.length === 0) {
    return { text: tableText(tables[0]!, tables.flatMap(({ written }) => written)), records, key };
  }
  throw new GuildError("invalid_input", "Some shards gave JSON, and others delimited text.", {
    next: "End the output's name in .csv or .jsonl, so that all give the same.",
  });
}

function inOrderOf(input: Table, output: Table, key: Key): Table {
  const places = indexKeys(keysOf(input.records, key));
  const ranks = keysOf(output.records, key).map((each) =>
    places.get(each ?? "") ?? input.written.length
  );
  const order = [...ranks.keys()].sort((a, b) => ranks[a]! - ranks[b]!);
  return { ...output, written: order.map((index) => output.written[index]!) };
}

function joinDelimited(tables: readonly Delimited[]): string {
  const { delimiter } = tables[0]!;
  // Columns that no rule reads may share a name, or have none, so each counts its namesakes too.
  const idsOf = ({ header: { cells } }: Delimited): string[] => {
    const seen = new Map<string, number>();
    return cells.map(foldName).map((name) =>
      `${seen.set(name, (seen.get(name) ?? 0) + 1).get(name)} ${name}`
    );
  };
  const names = new Map<string, string>();
  for (const table of tables) {
    idsOf(table).forEach((id, at) => names.has(id) || names.set(id, table.header.cells[at]!));
  }
  const line = (cells: readonly string[]): string =>
    cells.map((cell) =>
      cell.includes(delimiter) || /["\r\n]|^[ \t]|[ \t]$/.test(cell)
        ? `"${cell.replaceAll('"', '""')}"`
        : cell
    ).join(delimiter);
  const rows = tables.flatMap((table) => {
    const ids = idsOf(table);
    const positions = [...names.keys()].map((id) => ids.indexOf(id));
    return table.written.map((written) => {
      const { cells } = new RowScanner(table.records.file, written, table.delimiter).next()!;
      return line(positions.map((at) => cells[at] ?? ""));
    });
  });
  return `${[line([...names.values()]), ...rows].join("\n")}\n`;
}
