import * as z from "zod";
import { closest } from "../../text/suggest.ts";
import { failUnreadable, readText } from "../file_text.ts";
import { RULE_LIMITS } from "../limits.ts";
import { PassageFinder } from "../quotes/passages.ts";
import { compilePattern, PatternBudget, vettedPattern } from "../pattern.ts";
import { countWords, foldHeading, headingsOf } from "./prose.ts";
import { brokenEnd, rangeSchema, vetRange } from "../range.ts";
import { counted, fail, Findings, listed, quoted, reason } from "../reasons.ts";
import type { Output, RecomputedRule, RuleFault, RuleResult } from "../rule.ts";
import { collapseSpace, SPACES, trimSpace, unifyLineEnds } from "../spelling.ts";

function listSchema(most: number): z.ZodOptional<z.ZodArray<z.ZodString>> {
  const entry = z.string({ error: "expected text; put a number or a date in quotes" })
    .min(1, "an entry cannot be empty").max(RULE_LIMITS.phraseChars);
  return z.array(entry, { error: 'expected a list, as in ["one", "two"]' })
    .max(most, `list at most ${most} entries`).optional();
}

export const textSchema = z.strictObject({
  rule: z.literal("text"),
  contains: listSchema(RULE_LIMITS.phrases)
    .describe("Phrases that must appear. Letter case counts; the amount of white space does not."),
  absent: listSchema(RULE_LIMITS.phrases).describe("Phrases that must not appear."),
  matches: listSchema(RULE_LIMITS.patterns)
    .describe("RE2 patterns that must each match somewhere. ^ and $ match at every line."),
  headings: listSchema(RULE_LIMITS.phrases)
    .describe("Markdown headings that must appear, at any level and in any order or letter case."),
  words: rangeSchema.optional().describe("How many words there may be."),
}).describe("The output is text, and every condition given holds.");

export type TextRule = z.infer<typeof textSchema>;

const CODES = [
  "missing_phrase",
  "forbidden_phrase",
  "pattern_mismatch",
  "missing_heading",
  "word_count",
] as const;
type TextFindings = Findings<typeof CODES[number]>;

const LINES = { multiline: true };

/** Passes when the output is text and meets every condition that the rule gives. */
export const text: RecomputedRule<TextRule> = {
  schema: textSchema,
  vet: (rule) => Promise.resolve(vetText(rule)),
  check: (rule, output) => Promise.resolve(checkText(rule, output)),
};

function vetText(rule: TextRule): RuleFault[] {
  const { contains = [], absent = [], matches = [], headings = [], words = {} } = rule;
  const faults = vetRange("words", words);
  const listsAny = [contains, absent, matches, headings].some((list) => list.length > 0);
  if (!listsAny && !words.min && words.max === undefined) {
    const message = "this rule has no condition; add contains, absent, matches, headings or words";
    faults.push({ path: [], message });
  }
  matches.forEach((source, index) => {
    const compiled = compilePattern(source, LINES);
    if (!compiled.ok) faults.push({ path: ["matches", index], message: compiled.fault });
  });
  const banned = absent.map(collapseSpace).filter((phrase) => phrase !== " ");
  for (const [field, list] of Object.entries({ contains, absent, headings })) {
    list.forEach((phrase, index) => {
      const refuse = (message: string): void => void faults.push({ path: [field, index], message });
      const plain = field === "headings" ? foldHeading(phrase) : collapseSpace(phrase);
      if (trimSpace(plain) === "") return refuse("this is blank; write words, or use matches");
      if (field === "absent") return;
      const clash = field === "contains" ? banned.find((ban) => plain.includes(ban)) : undefined;
      if (clash !== undefined) {
        refuse(`this holds ${quoted(clash)}, which absent forbids; remove one`);
      }
      if (countWords(phrase) > (words.max ?? Infinity)) {
        refuse(`this alone has more words than words.max (${words.max}); raise that`);
      }
    });
  }
  return faults;
}

function checkText(rule: TextRule, output: Output): RuleResult {
  const read = readText(output);
  if (!read.ok) return failUnreadable(read);
  const content = unifyLineEnds(read.text);
  const file = output.name;
  const findings: TextFindings = new Findings(CODES);

  const budget = new PatternBudget();
  for (const expected of rule.matches ?? []) {
    const matched = budget.test(vettedPattern(expected, LINES), content);
    if (matched === undefined) {
      const problem =
        `matching the patterns against ${content.length} characters takes too many steps; shorten the text`;
      return fail("too_costly", { file }, problem);
    }
    if (matched) continue;
    findings.add(
      "pattern_mismatch",
      () => reason({ file, expected }, `nothing matches /${expected}/`),
    );
  }
  checkPhrases(rule, content, file, findings);
  if (rule.headings !== undefined) checkHeadings(rule.headings, content, file, findings);
  if (rule.words !== undefined) {
    const count = countWords(content);
    const expected = brokenEnd(rule.words, count, "word");
    if (expected !== undefined) {
      const found = counted(count, "word");
      findings.add(
        "word_count",
        () => reason({ file, expected, found }, `expected ${expected}, found ${found}`),
      );
    }
  }
  return findings.result();
}

function checkPhrases(rule: TextRule, content: string, file: string, findings: TextFindings): void {
  const { contains = [], absent = [] } = rule;
  if (contains.length + absent.length === 0) return;
  const collapsed = collapseSpace(content);
  const finder = new PassageFinder([...contains, ...absent].map(collapseSpace));
  finder.search(collapsed);
  const occurs = (phrase: string): boolean => finder.matchedLength(phrase) === phrase.length;
  for (const expected of contains.map(collapseSpace).filter((phrase) => !occurs(phrase))) {
    findings.add(
      "missing_phrase",
      () =>
        reason(
          { file, expected },
          `the text must contain ${quoted(expected)}, in that letter case`,
        ),
    );
  }
  for (const found of absent.map(collapseSpace).filter(occurs)) {
    findings.add("forbidden_phrase", () => {
      const line = lineAt(content, collapsed.indexOf(found));
      return reason({ file, line, found }, `the text must not contain ${quoted(found)}; remove it`);
    });
  }
}

/** The line of `content` that holds what lies at `position` once white space is collapsed. */
function lineAt(content: string, position: number): number {
  const runs = new RegExp(`[${SPACES}]{2,}`, "g");
  let offset = position;
  for (let run = runs.exec(content); run !== null && run.index < offset; run = runs.exec(content)) {
    offset += run[0].length - 1;
  }
  let line = 1;
  for (let at = 0; at < offset; at++) if (content.charCodeAt(at) === 0x0a) line++;
  return line;
}

function checkHeadings(
  wanted: readonly string[],
  content: string,
  file: string,
  findings: TextFindings,
): void {
  const missing = new Map(wanted.map((heading) => [foldHeading(heading), heading]));
  const others: string[] = [];
  let seen = 0;
  for (const heading of headingsOf(content)) {
    if (++seen > RULE_LIMITS.headings) break;
    if (!missing.delete(foldHeading(heading)) && others.length < RULE_LIMITS.phrases) {
      others.push(heading);
    }
    if (missing.size === 0) return;
  }
  for (const expected of missing.values()) {
    findings.add("missing_heading", () => {
      const near = closest(expected, others);
      const line = quoted(`## ${expected.replace(/^#+ /, "")}`);
      return reason(
        { file, expected, found: near },
        `no heading is ${quoted(expected)}; add a line such as ${line}` +
          (others.length === 0 ? "" : `; found ${listed(near === undefined ? others : [near], 5)}`),
      );
    });
  }
}
