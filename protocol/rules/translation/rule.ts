import { failUnreadable, type Unreadable, unreadable } from "../file_text.ts";
import { counted, fail, Findings, listed, quoted, reason } from "../reasons.ts";
import type { Output, RecomputedRule, RuleResult } from "../rule.ts";
import { awaitSource, failSource, vetSource } from "../source.ts";
import { formatOf, type Group, isGroup, readLocale, type Text } from "./locale_file.ts";
import { isIcu, type Message, readMessage, syntaxOf } from "./message.ts";
import { type Form, type Pair, pairUp } from "./pairs.ts";
import { DEFAULT_MAX_UNCHANGED, type TranslationRule, translationSchema } from "./schema.ts";
import { findUntranslated, isBlank, type Wording } from "./untranslated.ts";

const CODES = [
  "missing_key",
  "extra_key",
  "wrong_type",
  "empty_value",
  "bad_message",
  "placeholder_differs",
  "untranslated",
] as const;
type LocaleFindings = Findings<typeof CODES[number]>;

const LOCALE = /^[a-z]{2,3}(?:[-_][A-Za-z\d]{2,8}){0,3}$/;
/** Three letters alone are more often a key such as `app` or `nav`. */
const SOURCE_LOCALE = /^[a-z]{2}(?:[-_][A-Z\d][A-Za-z\d]{1,3}){0,2}$/;
/** The number of a plural, which a form such as "one file" need not show. */
const NUMBER = /^%?\{+count\}+$|[$)][diu]$/;

/** Passes when a locale file has its source's keys and placeholders, and other words. */
export const translation: RecomputedRule<TranslationRule> = {
  schema: translationSchema,

  async vet(rule, outputName, materials) {
    const faults = vetSource(rule.source, outputName, materials, ["file", "awaited"]);
    if (faults.length > 0) return faults;
    for (const [name, path] of [[outputName, []], [rule.source, ["source"]]] as const) {
      const message = `${
        quoted(name)
      } is not named as a locale file; end it in .json, .yaml or .yml`;
      if (!formatOf(name)) faults.push({ path, message });
    }
    const material = materials.get(rule.source);
    if (faults.length > 0 || material?.kind !== "file") return faults;
    const source = readSource({ name: rule.source, bytes: await material.read() });
    return source.ok ? [] : [{ path: ["source"], message: source.reason.message }];
  },

  async check(rule, output, materials) {
    const translated = readLocale(output);
    if (!translated.ok) return failUnreadable(translated);
    const material = materials.get(rule.source);
    if (material?.kind !== "file") return awaitSource(rule.source, materials);
    const source = readSource({ name: rule.source, bytes: await material.read() });
    return source.ok
      ? compare(rule, source, translated.root, output.name)
      : failSource(source.reason);
  },
};

interface Source {
  readonly ok: true;
  readonly root: Group;
  /** Whether it is written for ICU, in which an apostrophe can hide a placeholder. */
  readonly icu: boolean;
}

function readSource(file: Output): Source | Unreadable {
  const read = readLocale(file);
  if (!read.ok) return read;
  const texts = [...textsIn(read.root)];
  if (texts.length === 0) {
    return unreadable("empty_file", { file: file.name }, "the file has no texts to translate");
  }
  const icu = texts.filter(({ text }) => isIcu(text));
  for (const { text, line } of icu) {
    const fault = readMessage(text, syntaxOf([text], true));
    if (typeof fault !== "string") continue;
    return unreadable("bad_message", { file: file.name, line }, badMessage(text, fault));
  }
  return { ...read, icu: icu.length > 0 };
}

function* textsIn({ entries }: Group): Iterable<Text> {
  for (const value of entries.values()) {
    if (isGroup(value)) yield* textsIn(value);
    else if (value.kind === "text") yield value;
  }
}

function compare(rule: TranslationRule, source: Source, root: Group, file: string): RuleResult {
  const [from, to] = [underLocale(source.root, SOURCE_LOCALE), underLocale(root, LOCALE)];
  const named = localeInName(file);
  if (from && from.locale === to?.locale && from.locale === localeInName(rule.source)) {
    // Rails would load these texts over those of the source's language.
    if (named !== from.locale && SOURCE_LOCALE.test(named)) {
      const place = { file, line: to.group.line, expected: named, found: to.locale };
      return fail("wrong_locale", place, `the top key is the source's; make it ${quoted(named)}`);
    }
  }
  const findings: LocaleFindings = new Findings(CODES);
  const pairs = from && to
    ? pairUp(from.group, to.group, file, findings)
    : pairUp(source.root, root, file, findings);
  const { total, untranslated } = findUntranslated(
    pairs.map((pair) => checkPair(pair, source.icu, file, findings)),
  );
  const most = rule.maxUnchanged ?? DEFAULT_MAX_UNCHANGED;
  if (untranslated.length / total > most) {
    findings.add("untranslated", () =>
      reason(
        { file, expected: `at most ${most}`, found: `${untranslated.length} of ${total}` },
        `not translated: ${untranslated.length} of ${counted(total, "text")}, and a share of at ` +
          `most ${most} may be left; translate them`,
      ));
    for (const { form: { line, path, text }, why } of untranslated) {
      const place = { file, line, field: path, found: text };
      findings.add(
        "untranslated",
        () => reason(place, `${quoted(text)} is no translation: ${why}`),
      );
    }
  }
  return findings.result();
}

/** The texts of a file that, as in Rails, holds them all under the name of its locale. */
function underLocale(root: Group, name: RegExp): { locale: string; group: Group } | undefined {
  const [[locale, group] = []] = root.entries;
  const isRooted = root.entries.size === 1 && name.test(locale!) && group?.kind === "mapping";
  return isRooted ? { locale: locale!, group } : undefined;
}

/** `de` for `de.yml` and for `devise.de.yml`. */
function localeInName(file: string): string {
  return file.split(".").at(-2)!;
}

/** Reports what is wrong with each form of one translated text, and gives their prose. */
function checkPair(
  { source, output }: Pair,
  inIcuFile: boolean,
  file: string,
  findings: LocaleFindings,
): Wording<Form> {
  const general = source.find(({ partial }) => !partial) ?? source[0]!;
  const syntax = syntaxOf(source.map(({ text }) => text), inIcuFile);
  const read = ({ text }: Form): Message => {
    const message = readMessage(text, syntax);
    if (typeof message !== "string") return message;
    // `readSource` has parsed every text that has an argument of ICU's, so this one has none.
    return readMessage(text, { ...syntax, icu: false }) as Message;
  };
  const originals = source.map(read);
  const supplied = new Set(originals.flatMap((message) => [...message.supplied]));
  const always = [...originals[source.indexOf(general)]!.shown];
  // Where only the translation has plural forms, a lone placeholder is their number.
  const isNumber = (name: string): boolean =>
    NUMBER.test(name) || (source.length === 1 && always.length === 1);
  const inEveryForm = always.filter((name) =>
    !isNumber(name) && originals.every(({ shown }) => shown.has(name))
  );
  const isPlural = source.length > 1 || output.length > 1;

  const forms = output.flatMap((form) => {
    const { line, path, text, partial } = form;
    const report = (code: typeof CODES[number], problem: string): [] => {
      const place = { file, line, field: path, expected: general.text, found: text };
      findings.add(code, () => reason(place, problem));
      return [];
    };
    if (isBlank(text) && !source.some(({ text }) => isBlank(text)) && hasWords(general.text)) {
      return report("empty_value", `it is empty; translate ${quoted(general.text)}`);
    }
    const message = readMessage(text, syntax);
    if (typeof message === "string") return report("bad_message", badMessage(text, message));
    const missing = (partial ? inEveryForm : always).filter((name) => !message.shown.has(name));
    const extra = [...message.supplied]
      .filter((name) => !supplied.has(name) && !(isPlural && /^%?\{+count\}+$/.test(name)));
    if (missing.length + extra.length > 0) {
      const faults = [
        missing.length > 0 ? `lacks ${listed(missing)}` : [],
        extra.length > 0 ? `has ${listed(extra)}, which the source lacks` : [],
      ].flat().join(" and ");
      const cure = syntax.icu && text.includes("'{") && missing.length > 0
        ? "in ICU an apostrophe hides a brace after it, so write \u2019 or ''"
        : `keep the placeholders of ${quoted(general.text)}`;
      report("placeholder_differs", `${quoted(text)} ${faults}; ${cure}`);
    }
    return [{ form, path, prose: message.prose }];
  });
  return { source: originals.map(({ prose }) => prose), output: forms };
}

/** A separator such as the `,` between thousands is rightly a space in another language. */
function hasWords(text: string): boolean {
  return !/^[\s,.'-]*$/.test(text);
}

function badMessage(text: string, fault: string): string {
  return `${quoted(text)} is not a valid ICU message (${fault}); keep its braces, keywords and ` +
    '"other" case';
}
