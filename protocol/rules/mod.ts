import * as z from "zod";
import type { RulesVersion } from "../versions.ts";
import { answers, answersSchema } from "./answers.ts";
import { commandSchema } from "./command.ts";
import { covers, coversSchema } from "./covers.ts";
import { digest, digestSchema } from "./digest.ts";
import type { RecomputedKind, RuleKind } from "./kinds.ts";
import { patch, patchSchema, patchVersion2 } from "./patch/rule.ts";
import { pullRequestSchema } from "./pull_request/rule.ts";
import { quotes, quotesSchema, quotesVersion2 } from "./quotes/rule.ts";
import { reviewSchema } from "./review.ts";
import type { RecomputedRule } from "./rule.ts";
import { schema, schemaRuleSchema } from "./schema/rule.ts";
import { table, tableSchema } from "./table/rule.ts";
import { testsSchema } from "./tests/rule.ts";
import { text, textSchema } from "./text/rule.ts";
import { translation } from "./translation/rule.ts";
import { translationSchema } from "./translation/schema.ts";

// `RULE_KINDS` is the list of rules, and these tables do not compile until they agree with it. They
// are two, so that a bundle that only parses rules can leave out the code that runs them.

const SCHEMAS = {
  schema: schemaRuleSchema,
  table: tableSchema,
  covers: coversSchema,
  quotes: quotesSchema,
  text: textSchema,
  patch: patchSchema,
  answers: answersSchema,
  digest: digestSchema,
  translation: translationSchema,
  command: commandSchema,
  tests: testsSchema,
  "pull-request": pullRequestSchema,
  review: reviewSchema,
} satisfies { [Kind in RuleKind]: z.ZodType<{ rule: Kind }> };

export const Rule = z.discriminatedUnion(
  "rule",
  Object.values(SCHEMAS) as [(typeof SCHEMAS)[RuleKind]],
);
export type Rule = z.infer<typeof Rule>;

type Recomputers = { [Kind in RecomputedKind]: RecomputedRule<Extract<Rule, { rule: Kind }>> };

const VERSION_1 = { schema, table, covers, quotes, text, patch, answers, digest };
const VERSION_2 = {
  ...VERSION_1,
  patch: patchVersion2,
  quotes: quotesVersion2,
  translation,
} satisfies Recomputers;

/** The code of each version's rules. A released version's verdicts never change. */
const RECOMPUTED: Record<RulesVersion, Partial<Recomputers>> = { 1: VERSION_1, 2: VERSION_2 };

/** The code that recomputes `rule`, or `undefined` if somebody must attest or judge it. */
export function recomputerOf(
  { rule }: Rule,
  version: RulesVersion,
): RecomputedRule<Rule> | undefined {
  return RECOMPUTED[version][rule as RecomputedKind] as RecomputedRule<Rule> | undefined;
}
