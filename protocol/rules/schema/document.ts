import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { readText, type Unreadable, unreadable } from "../file_text.ts";
import { RULE_LIMITS } from "../limits.ts";
import { quoted } from "../reasons.ts";
import { ReadingStopped } from "../records/records.ts";
import type { Output } from "../rule.ts";
import { SCHEMA_LIMITS } from "./limits.ts";
import { readNumber } from "./number.ts";
import type { Json } from "./value.ts";

export interface JsonDocument {
  readonly ok: true;
  readonly value: Json;
  /** The line on which each item or member of the outermost value starts. */
  readonly lines: ReadonlyMap<string, number> | readonly number[];
}

/** The first line holds a whole value, and more follows on a later one. */
class SecondLine extends Error {}

/**
 * Reads a file as one JSON value, or JSON Lines as an array. Unlike `JSON.parse`, it rounds no
 * number, and refuses a repeated key, which two readers could take in two ways.
 */
export function readDocument(file: Output): JsonDocument | Unreadable {
  const read = readText(file);
  if (!read.ok) return read;
  const text = read.text.replace(/^\ufeff+/, "");
  try {
    if (/\.(jsonl|ndjson)$/i.test(file.name)) return new Reader(file.name).readLines(text);
    if (!/[^ \t\r\n]/.test(text)) {
      return unreadable("empty_file", { file: file.name }, "the file is empty; write JSON in it");
    }
    try {
      return new Reader(file.name).readValue(text);
    } catch (error) {
      if (!(error instanceof SecondLine)) throw error;
      return new Reader(file.name).readLines(text);
    }
  } catch (error) {
    if (error instanceof ReadingStopped) return error.result;
    throw error;
  }
}

class Reader {
  readonly #open: (Json[] | Map<string, Json>)[] = [];
  readonly #itemLines: number[] = [];
  readonly #memberLines = new Map<string, number>();
  #top: Json | undefined;
  #key = "";
  #values = 0;
  #containers = 0;
  #text = "";
  #firstLine = 1;
  /** The lines on which the outermost value starts and, so far, ends. */
  #span: [number, number] = [0, 0];
  #cure = "write JSON alone, with double quotes and no comments, trailing commas or code fences";

  readonly #visitor: JSONVisitor = {
    onObjectBegin: (_offset, _length, line) => this.#begin(new Map(), line),
    onArrayBegin: (_offset, _length, line) => this.#begin([], line),
    onObjectEnd: (_offset, _length, line) => this.#end(line),
    onArrayEnd: (_offset, _length, line) => this.#end(line),
    onObjectProperty: (name, _offset, _length, line) => {
      if ((this.#open.at(-1) as Map<string, Json>).has(name)) {
        this.#stop("duplicate_key", line, `one object has the key ${quoted(name)} twice; keep one`);
      }
      if (this.#open.length === 1) this.#memberLines.set(name, line + 1);
      this.#key = name;
    },
    onLiteralValue: (value: Json, offset, length, line) => {
      if (typeof value !== "number") return this.#add(value, line);
      const number = readNumber(this.#text.slice(offset, offset + length)) ??
        this.#stop("too_large", line, "a number is too long to be checked; write it as a string");
      this.#add(number, line);
    },
    onError: (error, offset, _length, line, column) => {
      const fault = printParseErrorCode(error);
      const [start, end] = this.#span;
      if (fault === "EndOfFileExpected" && start === end && line > end) throw new SecondLine();
      const rest = this.#text.slice(offset, offset + 20);
      const where = rest === "" ? "the text ends early" : `at ${quoted(rest)}`;
      const what = fault.replace(/\B(?=[A-Z])/g, " ").toLowerCase();
      this.#stop(
        "bad_json",
        line,
        `not JSON from column ${column + 1} (${where}: ${what}); ${this.#cure}`,
      );
    },
  };

  constructor(private readonly file: string) {}

  readValue(text: string): JsonDocument {
    this.#parse(text);
    const value = this.#top!;
    return { ok: true, value, lines: Array.isArray(value) ? this.#itemLines : this.#memberLines };
  }

  readLines(text: string): JsonDocument {
    const items: Json[] = [];
    this.#open.push(items);
    this.#cure = "write one JSON value in all, or one whole value on each line";
    for (let start = 0; start < text.length; this.#firstLine++) {
      let end = start;
      while (end < text.length && text[end] !== "\n" && text[end] !== "\r") end++;
      const line = text.slice(start, end);
      if (line !== "" && /[^ \t]/.test(line)) this.#parse(line);
      start = end + (text.startsWith("\r\n", end) ? 2 : 1);
    }
    return { ok: true, value: items, lines: this.#itemLines };
  }

  #parse(text: string): void {
    this.#text = text;
    visit(text, this.#visitor, { disallowComments: true });
  }

  #begin(container: Json[] | Map<string, Json>, line: number): void {
    if (++this.#containers > SCHEMA_LIMITS.containers) {
      const problem = `there are over ${SCHEMA_LIMITS.containers} arrays and objects`;
      this.#stop("too_large", line, `${problem}; split the file`);
    }
    this.#add(container, line);
    if (this.#open.push(container) > RULE_LIMITS.jsonDepth) {
      this.#stop("too_deep", line, `values nest over ${RULE_LIMITS.jsonDepth} deep; flatten them`);
    }
  }

  #end(line: number): void {
    this.#open.pop();
    this.#span[1] = line;
  }

  #add(value: Json, line: number): void {
    if (++this.#values > SCHEMA_LIMITS.values) {
      this.#stop(
        "too_large",
        line,
        `there are over ${SCHEMA_LIMITS.values} values; split the file`,
      );
    }
    const parent = this.#open.at(-1);
    if (parent instanceof Map) {
      parent.set(this.#key, value);
    } else if (parent) {
      parent.push(value);
      if (this.#open.length === 1) this.#itemLines.push(this.#firstLine + line);
    } else {
      this.#top = value;
      this.#span = [line, line];
    }
  }

  #stop(code: string, line: number, problem: string): never {
    throw new ReadingStopped(code, { file: this.file, line: this.#firstLine + line }, problem);
  }
}
