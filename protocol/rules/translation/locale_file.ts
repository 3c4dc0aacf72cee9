import { printParseErrorCode, visit } from "jsonc-parser";
import { isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, parseDocument, Parser } from "yaml";
import { fromUtf8 } from "../../text/decode.ts";
import { type Unreadable, unreadable } from "../file_text.ts";
import { quoted } from "../reasons.ts";
import { ReadingStopped } from "../records/records.ts";
import type { Output } from "../rule.ts";
import { unifyLineEnds } from "../spelling.ts";
import { LOCALE_LIMITS } from "./limits.ts";

export interface Text {
  readonly kind: "text";
  readonly line: number;
  readonly text: string;
}

/** A mapping, or a list, whose keys are its indexes. */
export interface Group {
  readonly kind: "mapping" | "list";
  readonly line: number;
  readonly entries: Map<string, Value>;
}

/** A `setting` is a number or a boolean, which a language may choose for itself. */
export type Value = Text | Group | { readonly kind: "setting" | "null"; readonly line: number };

/** How a file of this name is read, if it can be a locale file. */
export function formatOf(name: string): "json" | "yaml" | undefined {
  return /\.json$/i.test(name) ? "json" : /\.ya?ml$/i.test(name) ? "yaml" : undefined;
}

export function isGroup(value: Value | undefined): value is Group {
  return value?.kind === "mapping" || value?.kind === "list";
}

/** The tree of a JSON or YAML locale file, or why it has none. */
export function readLocale(
  { name: file, bytes }: Output,
): { readonly ok: true; readonly root: Group } | Unreadable {
  const refuse = (code: string, problem: string): Unreadable => unreadable(code, { file }, problem);
  if (bytes.length > LOCALE_LIMITS.fileBytes) {
    return refuse("too_large", `the file is over ${LOCALE_LIMITS.fileBytes} bytes; split it`);
  }
  const text = fromUtf8(bytes);
  if (text === undefined || text.includes("\0")) {
    return refuse("not_utf8", "the file is not UTF-8 text; save it as UTF-8");
  }
  if (text.trim() === "") {
    return refuse("empty_file", "the file is empty; write its keys and texts");
  }
  if (/^\s*```/.test(text)) {
    return refuse("wrong_format", "the file is in a Markdown code fence; remove the ``` lines");
  }
  try {
    const read = formatOf(file) === "json" ? readJson : readYaml;
    const root = read(unifyLineEnds(text), new TreeBuilder(file));
    if (isGroup(root)) return { ok: true, root };
    return refuse("wrong_format", "the file holds no keys; write each key with its text");
  } catch (error) {
    if (error instanceof ReadingStopped) return error.result;
    throw error;
  }
}

/** Makes the values of one file, within the limits. */
class TreeBuilder {
  #values = 0;
  #chars = 0;

  constructor(private readonly file: string) {}

  scalar(value: unknown, line: number): Value {
    this.count(line, typeof value === "string" ? value.length : 0);
    if (typeof value !== "string") return { kind: value === null ? "null" : "setting", line };
    if (value.length <= LOCALE_LIMITS.textChars) return { kind: "text", line, text: value };
    this.stop("too_large", line, `a text is over ${LOCALE_LIMITS.textChars} characters; split it`);
  }

  group(kind: Group["kind"], line: number, depth: number): Group {
    this.count(line, 0);
    if (depth >= LOCALE_LIMITS.depth) this.tooDeep(line);
    return { kind, line, entries: new Map() };
  }

  /** Adds `value` to `group`. A list takes no `key`. */
  put({ entries }: Group, value: Value, key = String(entries.size)): void {
    this.#chars += key.length;
    const earlier = entries.get(key);
    if (earlier) {
      const problem = `the key ${quoted(key)} is on line ${earlier.line} too; keep one`;
      this.stop("duplicate_key", value.line, problem);
    }
    entries.set(key, value);
  }

  count(line: number, chars: number): void {
    const { values, fileBytes } = LOCALE_LIMITS;
    if (++this.#values <= values && (this.#chars += chars) <= fileBytes) return;
    const problem = `the file has over ${values} values or ${fileBytes} characters by here`;
    this.stop("too_large", line, `${problem}; split it`);
  }

  tooDeep(line: number | undefined): never {
    this.stop("too_deep", line, `values nest over ${LOCALE_LIMITS.depth} deep; flatten them`);
  }

  stop(code: string, line: number | undefined, problem: string): never {
    throw new ReadingStopped(code, { file: this.file, line }, problem);
  }
}

function readJson(text: string, tree: TreeBuilder): Value | undefined {
  const open: Group[] = [];
  let root: Value | undefined;
  let key = "";
  const add = (value: Value): void => {
    const parent = open.at(-1);
    if (parent) tree.put(parent, value, parent.kind === "list" ? undefined : key);
    else root = value;
    if (isGroup(value)) open.push(value);
  };
  visit(text, {
    onObjectBegin: (_offset, _length, line) => add(tree.group("mapping", line + 1, open.length)),
    onArrayBegin: (_offset, _length, line) => add(tree.group("list", line + 1, open.length)),
    onObjectEnd: () => void open.pop(),
    onArrayEnd: () => void open.pop(),
    onObjectProperty: (name) => void (key = name),
    onLiteralValue: (value, _offset, _length, line) => add(tree.scalar(value, line + 1)),
    onError: (error, offset, _length, line, column) => {
      const fault = printParseErrorCode(error).replace(/(?!^)[A-Z]/g, " $&").toLowerCase();
      const near = offset < text.length ? quoted(text.slice(offset, offset + 20)) : "the end";
      const problem = `not valid JSON at column ${column + 1} (${fault}, at ${near}); use double ` +
        'quotes, write \\" inside a text, and leave out comments and trailing commas';
      tree.stop("bad_json", line + 1, problem);
    },
  }, { disallowComments: true, allowTrailingComma: false });
  return root;
}

function readYaml(text: string, tree: TreeBuilder): Value {
  measureYaml(text, tree);
  const lines = new LineCounter();
  // The parser's own check of keys takes quadratic time.
  const options = { schema: "core", stringKeys: true, uniqueKeys: false, prettyErrors: false };
  const document = parseDocument(text, { ...options, resolveKnownTags: false, lineCounter: lines });
  const [fault] = document.errors;
  if (fault) {
    const cure = fault.code === "MULTIPLE_DOCS"
      ? "the file holds several documents; keep one"
      : /^ *(?:[\w.-]+:)?\u00a0/m.test(text)
      ? "it has a no-break space in an indent or after a key; replace it with a plain one"
      : `${fault.message}; indent with spaces, and put quotes around a text that has a colon or ` +
        "starts with a symbol";
    tree.stop("bad_yaml", lines.linePos(fault.pos[0]).line, `not valid YAML: ${cure}`);
  }

  const anchors = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  const build = (node: unknown, depth: number, line: number, isCopy: boolean): Value => {
    if (isAlias(node)) {
      if (!isCopy) targets.set(node, anchors.get(node.source));
      const target = targets.get(node);
      if (target) return build(target, depth, line, true);
      const problem = `${
        quoted(`*${node.source}`)
      } names no anchor; if it is text, put it in quotes`;
      tree.stop("bad_yaml", line, problem);
    }
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return tree.scalar(null, line);
    if (node.anchor && !isCopy) anchors.set(node.anchor, node);
    if (isScalar(node)) return tree.scalar(node.value, line);
    const lineOf = (item: unknown): number => {
      const offset = (item as { range?: number[] } | null)?.range?.[0];
      return offset === undefined ? line : lines.linePos(offset).line;
    };
    const group = tree.group(isSeq(node) ? "list" : "mapping", line, depth);
    if (isSeq(node)) {
      for (const item of node.items) tree.put(group, build(item, depth + 1, lineOf(item), isCopy));
      return group;
    }
    const merged: Value[] = [];
    for (const { key, value } of node.items) {
      const name = isScalar(key) ? String(key.value) : "";
      const built = build(value, depth + 1, lineOf(key), isCopy);
      if (name !== "<<") {
        tree.put(group, built, name);
        continue;
      }
      for (const part of built.kind === "list" ? built.entries.values() : [built]) {
        merged.push(part);
      }
    }
    for (const part of merged) {
      if (part.kind !== "mapping") tree.stop("bad_yaml", part.line, "<< can merge only mappings");
      for (const [name, value] of part.entries) {
        if (!group.entries.has(name)) group.entries.set(name, value);
      }
    }
    return group;
  };
  return build(document.contents, 0, 1, false);
}

// Building a document recurses, and is slow. Its first stages do neither, so they measure it first.
function measureYaml(text: string, tree: TreeBuilder): void {
  const parser = new Parser();
  let tokens = 0;
  for (const token of new Lexer().lex(text)) {
    Array.from(parser.next(token));
    if (parser.stack.length > 2 * LOCALE_LIMITS.depth) tree.tooDeep(undefined);
    if (++tokens > LOCALE_LIMITS.yamlTokens) {
      const problem = `the file has over ${LOCALE_LIMITS.yamlTokens} YAML tokens; split it`;
      tree.stop("too_large", undefined, problem);
    }
  }
}
