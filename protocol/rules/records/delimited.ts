// No CSV library is used: this scanner stops at the first fault, and so keeps within the limits.
import { counted, quoted } from "../reasons.ts";
import { findLayout, type Layout } from "./layout.ts";
import { ReadingStopped, type Records, type RecordsBuilder } from "./records.ts";
import { type Row, RowScanner } from "./rows.ts";

/** Reads CSV or TSV. Throws `ReadingStopped` at the first fault. */
export function readDelimited(text: string, builder: RecordsBuilder): Records {
  const { file } = builder;
  const layout = findLayout(text, builder);
  if (layout === undefined) {
    throw new ReadingStopped("empty_file", { file }, "the file is empty; it needs a header row");
  }
  const { header, delimiter } = layout;
  builder.requireAmong(header.cells.filter((name) => name !== ""), header.line);
  const positions = positionsOf(header, builder);
  const named = header.cells.findLastIndex((name) => name !== "") + 1;

  const scanner = new RowScanner(file, text, delimiter, header.line);
  let first: Row | undefined;
  for (let row = scanner.next(); row !== undefined; row = scanner.next()) {
    if (row.line <= header.line) continue;
    first ??= row;
    const { line, cells } = row;
    const place = { file, line, row: builder.count + 1 };
    // Some exports end every row with a delimiter. On only some rows, the spare cell is more
    // likely a value that an unquoted delimiter has pushed along.
    const fits = cells.length >= named && cells.findLastIndex((cell) => cell !== "") < named &&
      (cells.length <= header.cells.length && first.cells.length <= header.cells.length ||
        cells.length === first.cells.length);
    if (!fits) {
      const blamed = cells.length === header.cells.length && first.cells.length > cells.length;
      throw blamed
        ? ragged(file, first, 1, named, layout)
        : ragged(file, row, place.row, named, layout);
    }
    if (named > 1 && row.raw === header.raw) {
      throw new ReadingStopped("repeated_header", place, "this row repeats the header; remove it");
    }
    builder.open(line);
    for (const [slot, position] of positions) builder.set(slot, cells[position]);
  }
  return builder.finish(false);
}

/** Pairs of a wanted column's slot and its position in a row. */
function positionsOf(header: Row, builder: RecordsBuilder): [slot: number, position: number][] {
  const positions = new Map<number, number>();
  header.cells.forEach((name, position) => {
    const slot = builder.slotOf(name);
    if (slot === undefined) return;
    const earlier = positions.get(slot);
    if (earlier !== undefined) {
      throw new ReadingStopped(
        "duplicate_column",
        { file: builder.file, line: header.line, field: name },
        `columns ${earlier + 1} (${quoted(header.cells[earlier]!)}) and ${position + 1} ` +
          `(${quoted(name)}) have the same name; rename or remove one`,
      );
    }
    positions.set(slot, position);
  });
  return [...positions];
}

function ragged(
  file: string,
  row: Row,
  number: number,
  named: number,
  layout: Layout,
): ReadingStopped {
  const { line, cells } = row;
  const delimiter = quoted(layout.delimiter);
  let cure = `give every row all its cells, separated by ${delimiter}, and remove notes and totals`;
  if (cells.length > named) {
    cure = layout.delimiter === "," && /\d,\d/.test(row.raw)
      ? "write numbers without a decimal comma or thousands separator, and put quotes around " +
        "any other value that holds a comma"
      : `put quotes around a value that holds ${delimiter}`;
  }
  return new ReadingStopped(
    "ragged_row",
    {
      file,
      line,
      row: number,
      expected: counted(named, "cell"),
      found: counted(cells.length, "cell"),
    },
    `the row ${quoted(row.raw)} has ${counted(cells.length, "cell")}, but the header on line ` +
      `${layout.header.line} names ${named}; ${cure}`,
  );
}
