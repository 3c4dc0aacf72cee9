import { clip, counted, type Findings, quoted, reason } from "../reasons.ts";
import { type Group, isGroup, type Text, type Value } from "./locale_file.ts";
import { PLURAL_CATEGORIES } from "./message.ts";

/** A text, and where it is: `cart.items_one`. */
export interface Form extends Text {
  readonly path: string;
  /** A plural form for some numbers only, which may spell its number out. */
  readonly partial: boolean;
}

/** One text of the source and its translation. Each side has several forms if it is a plural. */
export interface Pair {
  readonly source: readonly Form[];
  readonly output: readonly Form[];
}

type ShapeFindings = Pick<
  Findings<"missing_key" | "extra_key" | "wrong_type" | "empty_value">,
  "add"
>;

const KINDS = {
  text: "a text",
  mapping: "a mapping",
  list: "a list",
  setting: "a number or a boolean",
  null: "null",
} as const;
const COUNT = /\{ *count\b/;
const OLD_SUFFIXES = ["", "_plural", "_0", "_1", "_2", "_3", "_4", "_5"];
const PATH_CHARS = 200;

/** Matches each text of `source` with that of `output`, and reports where their keys differ. */
export function pairUp(
  source: Group,
  output: Group,
  file: string,
  findings: ShapeFindings,
): Pair[] {
  const pairs: Pair[] = [];
  const report: (
    code: Parameters<ShapeFindings["add"]>[0],
    ...at: [string, Value, string]
  ) => void = (code, path, { line }, problem) =>
    findings.add(code, () => reason({ file, line, field: path || undefined }, problem));

  const visit = (from: Value, to: Value, path: string): void => {
    if (from.kind === "text" && to.kind === "text") {
      const [source, output] = [from, to].map((text) => [{ ...text, path, partial: false }]);
      pairs.push({ source: source!, output: output! });
    } else if (from.kind === "text" && to.kind === "mapping" && COUNT.test(from.text)) {
      visitGroup({ ...to, entries: new Map([["other", from]]) }, to, path);
    } else if (isGroup(from) && isGroup(to) && from.kind === to.kind) visitGroup(from, to, path);
    else if (from.kind === "text" && to.kind === "null") {
      if (from.text !== "") report("empty_value", path, to, `translate ${quoted(from.text)} here`);
    } else if (from.kind !== to.kind && from.kind !== "null") {
      const problem = `expected ${KINDS[from.kind]}, as in the source, found ${KINDS[to.kind]}`;
      const unquoted = from.kind === "text" ? "; if it is a text, put it in quotes" : "";
      report("wrong_type", path, to, problem + unquoted);
    }
  };

  const visitGroup = (from: Group, to: Group, path: string): void => {
    const pathOf = (key: string): string =>
      clip(from.kind === "list" ? `${path}[${key}]` : path ? `${path}.${key}` : key, PATH_CHARS);
    const paired = new Set<string>();
    for (const { keys, general } of pluralsOf(from, to)) {
      const [source, output] = [from, to].map(({ entries }) => {
        const present = keys.filter((key) => entries.get(key)?.kind === "text");
        return present.map((key): Form => {
          const partial = !general.includes(key);
          return { ...entries.get(key) as Text, path: pathOf(key), partial };
        });
      }) as [Form[], Form[]];
      if (output.length === 0 || keys.some((key) => paired.has(key))) continue;
      for (const key of keys) {
        const isText = [from, to].every(({ entries }) =>
          (entries.get(key)?.kind ?? "text") === "text"
        );
        if (isText) paired.add(key);
      }
      pairs.push({ source, output });
      if (general[0]!.endsWith("other") && output.every(({ partial }) => partial)) {
        const problem = "this plural form is missing, and every language has it; add it";
        report("missing_key", pathOf(general[0]!), to, problem);
      }
    }
    for (const [key, value] of from.entries) {
      if (paired.has(key)) continue;
      const translated = to.entries.get(key);
      if (translated) visit(value, translated, pathOf(key));
      else {
        const what = value.kind === "text"
          ? quoted(value.text)
          : isGroup(value)
          ? `${KINDS[value.kind]} of ${counted(value.entries.size, "value")}`
          : KINDS[value.kind];
        const problem = `this is missing; line ${value.line} of the source has ${what} there`;
        report("missing_key", pathOf(key), to, problem);
      }
    }
    for (const [key, value] of to.entries) {
      if (paired.has(key) || from.entries.has(key)) continue;
      report("extra_key", pathOf(key), value, "the source has no such key; remove it");
    }
  };

  visit(source, output, "");
  return pairs;
}

/** The keys that the forms of one text may have, and those that stand for any number. */
interface Plural {
  readonly keys: readonly string[];
  readonly general: readonly string[];
}

/** The texts of `source` that each language splits into plural forms of its own. */
function* pluralsOf(source: Group, output: Group): Iterable<Plural> {
  if (source.kind === "list") return;
  const categories = (prefix: string): string[] => PLURAL_CATEGORIES.map((name) => prefix + name);
  for (const [key, value] of source.entries) {
    if (value.kind !== "text") continue;
    if (key === "other" || key.endsWith("_other")) {
      // Rails has the categories as keys, and i18next as suffixes.
      yield { keys: categories(key.slice(0, -"other".length)), general: [key] };
    } else if (key.endsWith("_plural")) {
      // Before its version 21, i18next numbered the forms of most languages.
      const stem = key.slice(0, -"_plural".length);
      const keys = OLD_SUFFIXES.map((suffix) => stem + suffix);
      const isOwn = (other: string): boolean => !/\d$/.test(other) || !source.entries.has(other);
      if (source.entries.has(stem)) yield { keys: keys.filter(isOwn), general: [key] };
    } else if (categories(`${key}_`).some((form) => output.entries.has(form))) {
      // English needs one form of "At least {{n}} item(s)", and another language may need more.
      const forms = categories(`${key}_`);
      if (forms.some((form) => source.entries.has(form))) continue;
      yield { keys: [key, ...forms], general: [`${key}_other`, key] };
    }
  }
}
