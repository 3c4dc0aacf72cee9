import { type JSONVisitor, printParseErrorCode, visit } from "jsonc-parser";
import { RULE_LIMITS } from "../limits.ts";
import { quoted } from "../reasons.ts";
import { type Cell, ReadingStopped, type Records, type RecordsBuilder } from "./records.ts";

const STRICT = { disallowComments: true, allowTrailingComma: false, allowEmptyContent: false };
const LINE_END = /[\r\n]/g;

/** Reads a JSON array of objects. Throws `ReadingStopped` at the first fault. */
export function readJsonArray(text: string, builder: RecordsBuilder): Records {
  const reader = new JsonReader(builder, 1);
  reader.read(text, 1);
  return reader.finish();
}

/** Reads one JSON object from each line that is not empty. Throws as `readJsonArray` does. */
export function readJsonLines(text: string, builder: RecordsBuilder): Records {
  const reader = new JsonReader(builder, 0);
  for (let start = 0, line = 1; start < text.length; line++) {
    LINE_END.lastIndex = start;
    const end = LINE_END.test(text) ? LINE_END.lastIndex - 1 : text.length;
    const content = text.slice(start, end);
    if (/[^ \t]/.test(content)) reader.read(content, line);
    start = end + (text.startsWith("\r\n", end) ? 2 : 1);
  }
  return reader.finish();
}

/**
 * Builds records from the parser's events. `JSON.parse` would round a long id, let the last of two
 * equal keys win, and tell no line numbers. No object is made from the file, so `__proto__` is a
 * name like any other.
 */
class JsonReader {
  readonly #builder: RecordsBuilder;
  /** How many arrays lie around a record. */
  readonly #recordDepth: number;
  /** The slot of each field name met so far, up to a bound. */
  readonly #names = new Map<string, number | undefined>();
  /** For each open array or object, the keys that it has had. */
  readonly #open: (Map<string | number, string> | undefined)[] = [];
  #text = "";
  #firstLine = 1;
  #slot: number | undefined;
  #valueStart = 0;

  readonly #visitor: JSONVisitor = {
    onObjectBegin: (offset, _, line) => this.#begin("object", offset, line),
    onArrayBegin: (offset, _, line) => this.#begin("array", offset, line),
    onObjectEnd: (offset) => this.#end("object", offset),
    onArrayEnd: (offset) => this.#end("array", offset),
    onObjectProperty: (name, _offset, _length, line) => this.#key(name, line),
    onLiteralValue: (value: unknown, offset, length, line) => {
      const text = this.#text.slice(offset, offset + length);
      if (this.#open.length <= this.#recordDepth) this.#refuseRecord(quoted(text), line);
      if (typeof value === "string") this.#value(value);
      else if (value !== null) {
        this.#value({ kind: typeof value === "number" ? "number" : "boolean", text });
      }
    },
    onError: (error, offset, _, line, column) => {
      const fault = printParseErrorCode(error).replace(/(?!^)[A-Z]/g, " $&").toLowerCase();
      const near = offset < this.#text.length
        ? quoted(this.#text.slice(offset, offset + 20))
        : "the end";
      const cure = this.#recordDepth === 0
        ? "write one whole object on each line, or one array of objects"
        : "write one array of objects, with double quotes and no comments or trailing commas";
      this.#stop(
        "bad_json",
        line,
        `not valid JSON at column ${column + 1} (${fault}, at ${near}); ${cure}`,
      );
    },
  };

  constructor(builder: RecordsBuilder, recordDepth: number) {
    this.#builder = builder;
    this.#recordDepth = recordDepth;
  }

  read(text: string, firstLine: number): void {
    this.#text = text;
    this.#firstLine = firstLine;
    visit(text, this.#visitor, STRICT);
  }

  finish(): Records {
    // With no records there is nothing to lack a field: `[]` is a valid empty list.
    if (this.#builder.count > 0) this.#builder.requireAmong([...this.#names.keys()], undefined);
    return this.#builder.finish(true);
  }

  #begin(kind: "object" | "array", offset: number, line: number): void {
    const depth = this.#open.length;
    if (depth >= RULE_LIMITS.jsonDepth) {
      this.#stop("too_deep", line, `values nest over ${RULE_LIMITS.jsonDepth} deep; flatten them`);
    }
    if (depth === this.#recordDepth) {
      if (kind === "array") this.#refuseRecord("an array", line);
      this.#builder.open(this.#firstLine + line);
    }
    if (depth === this.#recordDepth + 1) this.#valueStart = offset;
    this.#open.push(kind === "object" ? new Map() : undefined);
  }

  #end(kind: "object" | "array", offset: number): void {
    this.#open.pop();
    if (this.#inRecord()) {
      this.#value({ kind, text: this.#text.slice(this.#valueStart, offset + 1) });
    }
  }

  #key(name: string, line: number): void {
    const keys = this.#open.at(-1)!;
    const slot = this.#inRecord() ? this.#slot = this.#slotOf(name) : undefined;
    // Two spellings of a wanted column clash just as two equal keys do.
    const earlier = keys.get(slot ?? name);
    if (earlier !== undefined) {
      const problem = `one object has the keys ${quoted(earlier)} and ${quoted(name)}; keep one`;
      this.#stop("duplicate_column", line, problem);
    }
    if (keys.set(slot ?? name, name).size > RULE_LIMITS.rowCells) {
      this.#stop(
        "too_large",
        line,
        `an object has over ${RULE_LIMITS.rowCells} keys; use an array`,
      );
    }
  }

  #slotOf(name: string): number | undefined {
    if (this.#names.has(name)) return this.#names.get(name);
    const slot = this.#builder.slotOf(name);
    if (slot !== undefined || this.#names.size < RULE_LIMITS.rowCells) this.#names.set(name, slot);
    return slot;
  }

  #value(cell: Cell): void {
    if (this.#inRecord() && this.#slot !== undefined) this.#builder.set(this.#slot, cell);
  }

  #inRecord(): boolean {
    return this.#open.length === this.#recordDepth + 1;
  }

  #refuseRecord(found: string, line: number): never {
    this.#stop("not_records", line, `expected an object such as {"id": 1}, found ${found}`);
  }

  #stop(code: string, line: number, problem: string): never {
    throw new ReadingStopped(
      code,
      { file: this.#builder.file, line: this.#firstLine + line },
      problem,
    );
  }
}
