import type { Target } from "../../protocol/mission/patch_stack.ts";
import { ReadingStopped } from "../../protocol/rules/records/records.ts";
import { RowScanner } from "../../protocol/rules/records/rows.ts";
import { decodeText } from "../../protocol/text/decode.ts";
import { encodingNotice, unmarkedUtf16Notice } from "../../protocol/text/encoding_notice.ts";
import { changesOf, isPatch } from "../diff/changes.ts";
import { type DiffPart, partsOf } from "../diff/model.ts";

/** How much of a file a page has room for. */
export interface PreviewLimits {
  /** Only a file's start is read. */
  readonly bytes: number;
  /** Lines, or a table's rows. */
  readonly lines: number;
}

export type DiffLine = {
  readonly text: string;
  readonly kind: "added" | "removed" | "hunk" | "file" | "same";
};

/** `cut` says that the file holds more than is shown. */
type Shown =
  | {
    readonly kind: "table";
    readonly columns: string[];
    readonly rows: string[][];
    readonly cut: boolean;
  }
  | { readonly kind: "changes"; readonly parts: DiffPart[]; readonly cut: boolean }
  | { readonly kind: "diff"; readonly lines: DiffLine[]; readonly cut: boolean }
  | { readonly kind: "text"; readonly text: string; readonly cut: boolean }
  | { readonly kind: "none"; readonly why: string };

/** `notice` says so if the file was not read as UTF-8. */
export type Preview = Shown & { readonly notice?: string };

export const GLANCE: PreviewLimits = { bytes: 128 * 1024, lines: 20 };
export const FULL_PAGE: PreviewLimits = { bytes: 1024 * 1024, lines: 500 };

const COLUMNS = 24;
const CELL_CHARS = 300;
const LINE_CHARS = 1000;
/** A listing is stored with its keys sorted, which would put the digest first. */
const FOLDER_COLUMNS = ["path", "size", "executable", "digest"];

/**
 * A file as a table, a patch's changes or text, by its name or its `target`. What does not parse is
 * shown as text, and coloured if it is named as a diff.
 */
export function previewOf(
  name: string,
  bytes: Uint8Array,
  limits: PreviewLimits,
  target?: Target,
): Preview {
  if (bytes.length === 0) return { kind: "none", why: "This file is empty." };
  const partial = bytes.length > limits.bytes;
  const changes = !partial && isPatch(name, target) && changesOf(bytes, target);
  if (changes) {
    // A changed line is two rows.
    const parts = partsOf(changes, 2 * limits.lines);
    return { kind: "changes", parts, cut: parts.length > 1 };
  }
  const start = partial ? startOf(bytes, limits.bytes) : bytes;
  const text = decodeText(start)?.text;
  if (text === undefined) {
    return { kind: "none", why: `This file ${unmarkedUtf16Notice(start) ?? "is not text"}.` };
  }
  const notice = encodingNotice("This file", start);
  return { ...shownOf(name, text, partial, limits), ...notice && { notice } };
}

function shownOf(name: string, text: string, partial: boolean, limits: PreviewLimits): Shown {
  const [header, ...records] = rowsOf(name, text, limits.lines + 2) ?? [];
  if (header) {
    const rows = [header, ...records.slice(0, limits.lines)];
    const width = Math.max(...rows.map((row) => row.length));
    const [columns, ...shown] = rows.map((row) =>
      Array.from(
        { length: Math.min(width, COLUMNS) },
        (_, index) => shortened(row[index] ?? "", CELL_CHARS),
      )
    );
    const cut = partial || records.length > limits.lines || width > COLUMNS ||
      rows.some((row) => row.some((cell) => cell.length > CELL_CHARS));
    return { kind: "table", columns: columns!, rows: shown, cut };
  }

  const all = text.replace(/\r?\n$/, "").split(/\r?\n/, limits.lines + 1);
  const lines = all.slice(0, limits.lines).map((line) => shortened(line, LINE_CHARS));
  const cut = partial || all.length > limits.lines || all.some((line) => line.length > LINE_CHARS);
  return /\.(patch|diff)$/i.test(name)
    ? { kind: "diff", lines: diffOf(lines), cut }
    : { kind: "text", text: lines.join("\n"), cut };
}

/** Ends between characters, since half of one would make UTF-8 pass for another encoding. */
function startOf(bytes: Uint8Array, most: number): Uint8Array {
  const isUtf16 = bytes[0]! >= 0xfe;
  let end = most;
  while (!isUtf16 && end > most - 3 && bytes[end]! >> 6 === 2) end--;
  return bytes.subarray(0, end);
}

function shortened(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most).toWellFormed()}…` : text;
}

/** The header and then the records, `most` in all, or `undefined` if the file is no table. */
function rowsOf(name: string, text: string, most: number): (readonly string[])[] | undefined {
  try {
    if (name.endsWith("/")) return jsonRows(JSON.parse(text), most, FOLDER_COLUMNS);
    if (/\.(csv|tsv)$/i.test(name)) return delimitedRows(name, text, most);
    if (/\.json$/i.test(name)) return jsonRows(parseExactly(text), most);
    if (/\.(jsonl|ndjson)$/i.test(name)) {
      return jsonRows(
        text.split("\n").filter((line) => line.trim()).slice(0, most).map(parseExactly),
        most,
      );
    }
  } catch (error) {
    // A range error is JSON that nests deeper than the stack.
    if (![ReadingStopped, SyntaxError, RangeError].some((kind) => error instanceof kind)) {
      throw error;
    }
  }
  return undefined;
}

function delimitedRows(name: string, text: string, most: number): (readonly string[])[] {
  const [header = ""] = text.trimStart().split(/[\r\n]/, 1);
  const [delimiter] = [",", "\t", ";", "|"].sort((a, b) =>
    header.split(b).length - header.split(a).length
  );
  const scanner = new RowScanner(name, text, delimiter!);
  const rows = [];
  for (let row; rows.length < most && (row = scanner.next());) rows.push(row.cells);
  return rows;
}

function jsonRows(data: unknown, most: number, named?: string[]): string[][] | undefined {
  if (!Array.isArray(data)) return undefined;
  const records: unknown[] = data.slice(0, most - 1);
  if (!records.every((it) => typeof it === "object" && it !== null && !Array.isArray(it))) {
    return undefined;
  }
  const maps = records.map((record) => new Map(Object.entries(record as object)));
  const columns = named ??
    [...new Set(maps.flatMap((map) => [...map.keys()]))].slice(0, COLUMNS + 1);
  const cell = (value: unknown): string =>
    typeof value === "string" ? value : JSON.stringify(value) ?? "";
  return columns.length > 0
    ? [columns, ...maps.map((map) => columns.map((name) => cell(map.get(name))))]
    : undefined;
}

/** A number that a double would round stays as it was written. */
function parseExactly(text: string): unknown {
  return JSON.parse(
    text,
    (_key, value: unknown, context?: { source?: string }) =>
      typeof value === "number" && context?.source !== String(value)
        ? context?.source ?? value
        : value,
  );
}

/** Inside a hunk, whose header counts its lines, `--- x` is a removed line and not a file's name. */
function diffOf(lines: readonly string[]): DiffLine[] {
  let left = 0;
  return lines.map((text) => {
    const hunk = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(text);
    if (hunk) {
      left = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      return { text, kind: "hunk" };
    }
    if (text.startsWith("\\")) return { text, kind: "hunk" };
    if (left <= 0 && !/^(\+(?!\+\+ )|-(?!-- )| )/.test(text)) return { text, kind: "file" };
    const kind = text.startsWith("+") ? "added" : text.startsWith("-") ? "removed" : "same";
    left -= kind === "same" ? 2 : 1;
    return { text, kind };
  });
}
