import { visit } from "jsonc-parser";
import { findLayout } from "../../../protocol/rules/records/layout.ts";
import { type Records, RecordsBuilder } from "../../../protocol/rules/records/records.ts";
import { type Row, RowScanner } from "../../../protocol/rules/records/rows.ts";
import type { Output } from "../../../protocol/rules/rule.ts";
import { decodeText } from "../../../protocol/text/decode.ts";
import { expectRecords } from "../rows.ts";

/** A file of records, with each as it was written, so that cutting it changes no value. */
export type Table =
  & { readonly records: Records; readonly written: readonly string[] }
  & (
    | { readonly format: "array" | "lines" }
    | { readonly format: "delimited"; readonly delimiter: string; readonly header: Row }
  );

/** Throws as `expectRecords` does. `records` holds those of `columns` that the file has. */
export function readTable(file: Output, columns: readonly string[]): Table {
  const wanted = { required: [], optional: columns };
  const records = expectRecords(file, wanted);
  const text = decodeText(file.bytes)!.text.replace(/^\ufeff+/, "");
  if (!records.typed) {
    const { delimiter, header } = findLayout(text, new RecordsBuilder(file.name, wanted))!;
    const scanner = new RowScanner(file.name, text, delimiter, header.line);
    const written: string[] = [];
    for (let row = scanner.next(); row; row = scanner.next()) {
      if (row.line > header.line) written.push(row.raw);
    }
    return { format: "delimited", delimiter, header, records, written };
  }
  if (text.trimStart().startsWith("[")) return { format: "array", records, written: itemsOf(text) };
  const lines = text.split(/\r\n?|\n/);
  return { format: "lines", records, written: records.lines.map((line) => lines[line - 1]!) };
}

/** A file in the format of `table`, with these records. */
export function tableText(table: Table, written: readonly string[]): string {
  switch (table.format) {
    case "delimited":
      return `${[table.header.raw, ...written].join("\n")}\n`;
    case "array":
      return `[\n${written.join(",\n")}\n]\n`;
    case "lines":
      // In JSON a line end can only be white space between tokens.
      return written.map((record) => `${record.replace(/[\r\n]+/g, " ")}\n`).join("");
  }
}

function itemsOf(array: string): string[] {
  const items: string[] = [];
  let depth = 0;
  let start = 0;
  visit(array, {
    onObjectBegin(offset): void {
      if (depth++ === 0) start = offset;
    },
    onObjectEnd(offset): void {
      if (--depth === 0) items.push(array.slice(start, offset + 1));
    },
  });
  return items;
}
