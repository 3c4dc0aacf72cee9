// The reference's section on the rules: their fields, codes and limits.
import { RULE_KINDS } from "../../../protocol/rules/kinds.ts";
import { RULE_LIMITS } from "../../../protocol/rules/limits.ts";
import { Rule } from "../../../protocol/rules/mod.ts";
import { GLOB_LIMITS } from "../../../protocol/rules/patch/glob.ts";
import { PATCH_LIMITS } from "../../../protocol/rules/patch/limits.ts";
import { CI_FILES } from "../../../protocol/rules/pull_request/paths.ts";
import { FORMATS } from "../../../protocol/rules/schema/formats.ts";
import { SCHEMA_LIMITS } from "../../../protocol/rules/schema/limits.ts";
import { KEYWORDS } from "../../../protocol/rules/schema/vocabulary.ts";
import { TESTS_LIMITS } from "../../../protocol/rules/tests/rule.ts";
import { LOCALE_LIMITS } from "../../../protocol/rules/translation/limits.ts";
import { amount } from "./amount.ts";
import { commentOn } from "./comments.ts";
import { fieldTable } from "./field_table.ts";
import { code, table } from "./markdown.ts";
import { READING_CODES, RULE_CODES } from "./rule_codes.ts";

const listed = (names) => [...names].map(code).join(", ");

const codeTable = (codes) =>
  table(["Code", "Meaning"], Object.entries(codes).map(([name, meaning]) => [code(name), meaning]));

const limitTable = (limits, file) =>
  table(
    ["Limit", "Value", "Of"],
    Object.entries(limits).map(([name, value]) => [
      code(name),
      amount(name, value),
      commentOn(`protocol/rules/${file}`, name),
    ]),
  );

/** What some rules have besides fields and codes. */
const extras = () => ({
  schema: [
    `Keywords: ${listed(KEYWORDS.keys())}, and any name that starts with \`x-\`.`,
    `Formats: ${listed(FORMATS.keys())}.`,
    limitTable(SCHEMA_LIMITS, "schema/limits.ts"),
  ],
  patch: [limitTable(PATCH_LIMITS, "patch/limits.ts"), limitTable(GLOB_LIMITS, "patch/glob.ts")],
  translation: [limitTable(LOCALE_LIMITS, "translation/limits.ts")],
  tests: [limitTable(TESTS_LIMITS, "tests/rule.ts")],
  "pull-request": [`CI's own files: ${listed(CI_FILES)}.`],
});

export function ruleSections() {
  const more = extras();
  return [
    "## Rules",
    "See [the rules](rules.md). A pass has the code `ok`. No limit of a recomputed rule counts " +
    "time, so its verdict is the same on every machine. A hall's smaller " +
    "[limit on a file](#limits) applies first.",
    ...Rule.options.flatMap((schema) => {
      const kind = schema.shape.rule.value;
      return [
        `### Rule ${code(kind)}`,
        `${schema.description} It is ${RULE_KINDS[kind].strength}.`,
        fieldTable(schema),
        codeTable(RULE_CODES[kind]),
        ...more[kind] ?? [],
      ];
    }),
    "### Reading records and text",
    "`table`, `covers` and `quotes` fail with one of these at the first place where a file is " +
    "malformed.",
    codeTable(READING_CODES),
    limitTable(RULE_LIMITS, "limits.ts"),
  ];
}
