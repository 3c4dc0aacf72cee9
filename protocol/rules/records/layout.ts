import { RULE_LIMITS } from "../limits.ts";
import { ReadingStopped, type RecordsBuilder } from "./records.ts";
import { type Row, RowScanner } from "./rows.ts";

/** How a delimited file is laid out. */
export interface Layout {
  readonly delimiter: string;
  readonly header: Row;
}

/** The top of a file, as it reads with one delimiter. */
interface Trial {
  readonly delimiter: string;
  readonly above: readonly Row[];
  readonly header: Row | undefined;
  /** How well the delimiter fits. Earlier entries outweigh later ones. */
  readonly fit: readonly number[];
  readonly stopped: ReadingStopped | undefined;
}

// Excel's way to declare a delimiter. Saved again, the line may gain quotes and empty cells.
const SEP_LINE = /^"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n]|$)/i;
const TIGHT_DELIMITER = /[,;\t|][^ ,;\t|]/;

/**
 * Finds the delimiter and the header: the pair that names most of the wanted columns, and failing
 * that, the one that gives the most even rows. Gives `undefined` for a file with no row at all.
 */
export function findLayout(text: string, builder: RecordsBuilder): Layout | undefined {
  const declared = SEP_LINE.exec(text)?.[1];
  const usual = /\.(tsv|tab)$/i.test(builder.file) ? "\t,;|" : ",;\t|";
  const best = [...declared ?? usual]
    .map((delimiter) => attempt(text, delimiter, builder, declared !== undefined))
    .reduce((best, trial) => fitsBetter(trial, best) ? trial : best);
  const { delimiter, header, above, stopped } = best;
  if (header === undefined) {
    if (stopped !== undefined) throw stopped;
    return undefined;
  }
  const record = recordAbove(header, above);
  if (record !== undefined) {
    throw new ReadingStopped(
      "ambiguous_header",
      { file: builder.file, line: record.line },
      `this row lies above the header on line ${header.line}, and could be a title or a record; ` +
        "put the header first, or leave an empty line between a title and the header",
    );
  }
  return { delimiter, header };
}

function attempt(text: string, delimiter: string, builder: RecordsBuilder, sep: boolean): Trial {
  const scanner = new RowScanner(builder.file, text, delimiter, Infinity);
  const rows: Row[] = [];
  let stopped: ReadingStopped | undefined;
  try {
    if (sep) scanner.next();
    while (rows.length < RULE_LIMITS.headerRows) {
      const row = scanner.next();
      if (row === undefined) break;
      rows.push(row);
    }
  } catch (error) {
    if (!(error instanceof ReadingStopped)) throw error;
    stopped = error;
  }
  const named = rows.map((row) => wantedIn(row, builder));
  const mostNamed = Math.max(0, ...named);
  const index = mostNamed > 0 ? named.indexOf(mostNamed) : headerByShape(rows);
  const header = rows[index];
  // With no wanted name in sight, the malformed row may be the header itself.
  const lost = stopped !== undefined && mostNamed === 0 && rows.every((row) => filled(row) < 2);
  const width = header?.cells.length ?? 0;
  const even = width < 2 ? 0 : rows.slice(index).filter((row) => row.cells.length === width).length;
  return {
    delimiter,
    above: rows.slice(0, index),
    header: lost ? undefined : header,
    fit: [mostNamed, even, even > 0 ? width : 0],
    stopped,
  };
}

function fitsBetter(trial: Trial, other: Trial): boolean {
  const decisive = trial.fit.findIndex((score, index) => score !== other.fit[index]);
  return decisive !== -1 && trial.fit[decisive]! > other.fit[decisive]!;
}

function wantedIn(row: Row, builder: RecordsBuilder): number {
  const slots = new Set(row.cells.map((cell) => builder.slotOf(cell)));
  slots.delete(undefined);
  return slots.size;
}

/** The first row that is not a title or a note, judging by the rows around it. */
function headerByShape(rows: readonly Row[]): number {
  const counts = rows.map(filled).sort((a, b) => a - b);
  const typical = counts[counts.length >> 1] ?? 0;
  const index = rows.findIndex((row, index) => {
    const next = rows[index + 1];
    const setOff = next !== undefined && next.line > row.line + 1 && filled(next) > filled(row);
    return filled(row) * 2 > typical && !setOff && !row.raw.startsWith("#");
  });
  return Math.max(0, index);
}

/** A row above the header that may be a record, which it would be wrong to skip in silence. */
function recordAbove(header: Row, above: readonly Row[]): Row | undefined {
  const last = above.at(-1);
  if (last === undefined || header.line > last.line + 1) return undefined;
  return above.find((row) => {
    if (row.raw.startsWith("#")) return false;
    if (filled(header) === 1) return !row.raw.includes(" ");
    // "Stations, as of May" splits into cells, but unlike the header it has a space after each comma.
    const prose = !TIGHT_DELIMITER.test(row.raw) && TIGHT_DELIMITER.test(header.raw);
    return !prose && filled(row) > 1 && row.cells.length >= header.cells.length &&
      filled(row) * 2 > filled(header);
  });
}

function filled(row: Row): number {
  return row.cells.filter((cell) => cell !== "").length;
}
