import * as toml from "@decimalturn/toml-patch";
import { applyEdits, modify, parse, type ParseError } from "jsonc-parser";

export type Table = Record<string, unknown>;

/** A kind of settings file, which can be edited with its comments and layout kept. */
export interface SettingsFormat {
  readonly name: string;
  /** The parsers' own messages quote the file, which may hold a key, so only the line is given. */
  read(text: string): { data: unknown } | { faultyLine: number };
  /** `text`, changed to hold `data`, which differs from it only in the table at `path`. */
  edit(text: string, data: Table, path: readonly string[]): string;
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export const JSONC: SettingsFormat = {
  name: "JSON",
  read(text) {
    const errors: ParseError[] = [];
    const data = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    if (errors[0]) return { faultyLine: text.slice(0, errors[0].offset).split("\n").length };
    return { data: data === undefined ? {} : data };
  },
  edit(text, data, [section]) {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const options = {
      formattingOptions: { insertSpaces: indent[0] === " ", tabSize: indent.length },
      // At the end, a new key would come between the last one and its comment.
      getInsertionIndex: () => 0,
    };
    const before = parse(text);
    if (before === undefined) text = `${text.trim() && `${text.trimEnd()}\n`}{}\n`;
    for (const [at, value] of differences(before?.[section!], data[section!], [section!])) {
      text = applyEdits(text, modify(text, at, value, options));
    }
    return text;
  },
};

export const TOML: SettingsFormat = {
  name: "TOML",
  read(text) {
    try {
      return { data: toml.parse(text) };
    } catch (error) {
      return { faultyLine: (error as { line?: number }).line ?? 1 };
    }
  },
  edit(text, data, path) {
    // With no header to go under, a new table would become one long line at the top of the file.
    const end = text.includes("\r\n") ? "\r\n" : "\n";
    const gap = text === "" ? "" : text.endsWith("\n") ? end : end + end;
    const headed = `${text}${gap}[${path.join(".")}]${end}`;
    return toml.patch("data" in TOML.read(headed) ? headed : text, data);
  },
};

/** The least values to set, so that `before` holds all that `after` does. */
function differences(before: unknown, after: unknown, at: string[]): [string[], unknown][] {
  if (isTable(before) && isTable(after)) {
    return Object.keys(after).flatMap((key) => differences(before[key], after[key], [...at, key]));
  }
  return JSON.stringify(before) === JSON.stringify(after) ? [] : [[at, after]];
}
