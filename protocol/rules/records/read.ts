import { readText } from "../file_text.ts";
import type { Output } from "../rule.ts";
import { readDelimited } from "./delimited.ts";
import { readJsonArray, readJsonLines } from "./json.ts";
import {
  type Reading,
  ReadingStopped,
  type Records,
  RecordsBuilder,
  type Wanted,
} from "./records.ts";

// A header such as `[id],[name]` opens with a bracket too, so one character does not decide.
const OPENS_AS_JSON = /^[ \t\r\n]*(?:\[[ \t\r\n]*[{\]]|\{[ \t\r\n]*["}])/;
const SECOND_OBJECT = /\}[ \t]*[\r\n][ \t\r\n]*\{/;

/**
 * Reads the wanted columns of a CSV, TSV, JSON array or JSON Lines file, or says why it cannot.
 * The file's extension says whether it is JSON; with any other extension, its content does.
 */
export function readRecords(file: Output, wanted: Wanted): Reading {
  const read = readText(file);
  if (!read.ok) return read;
  try {
    // A tool that adds a byte order mark may add it to a file that already has one.
    const text = read.text.replace(/^\ufeff+/, "");
    return { ok: true, records: readByFormat(text, new RecordsBuilder(file.name, wanted)) };
  } catch (error) {
    if (error instanceof ReadingStopped) return error.result;
    throw error;
  }
}

function readByFormat(text: string, builder: RecordsBuilder): Records {
  const { file } = builder;
  const stop = (code: string, problem: string): never => {
    throw new ReadingStopped(code, { file }, problem);
  };
  if (/^[ \t\r\n]*```/.test(text)) {
    stop("wrong_format", "the file is wrapped in a Markdown code fence; remove the ``` lines");
  }
  const namedLines = /\.(jsonl|ndjson)$/i.test(file);
  const namedArray = /\.json$/i.test(file);
  if (!namedLines && !namedArray) {
    if (!OPENS_AS_JSON.test(text)) return readDelimited(text, builder);
    if (/\.(csv|tsv|tab)$/i.test(file)) {
      stop("wrong_format", "the file holds JSON; write a header row, and then one row a record");
    }
  }
  const opening = /[^ \t\r\n]/.exec(text)?.[0];
  if (opening === "[") return readJsonArray(text, builder);
  if (opening !== undefined && opening !== "{") {
    const wanted = namedLines ? "one object on each line" : "an array of objects";
    stop("wrong_format", `the file does not start with [ or {; write ${wanted}, and nothing else`);
  }
  if (namedArray && opening === undefined) {
    stop("empty_file", "the file is empty; write [] if there are no records");
  }
  if (namedArray && !SECOND_OBJECT.test(text)) {
    stop("not_records", "the file holds one object; write an array of records: [{…}, {…}]");
  }
  return readJsonLines(text, builder);
}
