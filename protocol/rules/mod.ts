import * as z from "zod";
import { answers, answersSchema } from "./answers.ts";
import { commandSchema } from "./command.ts";
import { covers, coversSchema } from "./covers.ts";
import { digest, digestSchema } from "./digest.ts";
import { patch, patchSchema } from "./patch.ts";
import { pullRequestSchema } from "./pull_request.ts";
import { quotes, quotesSchema } from "./quotes.ts";
import { reviewSchema } from "./review.ts";
import type { RecomputedRule } from "./rule.ts";
import { schema, schemaRuleSchema } from "./schema.ts";
import { table, tableSchema } from "./table.ts";
import { text, textSchema } from "./text.ts";

export const Rule = z.discriminatedUnion("rule", [
  schemaRuleSchema,
  tableSchema,
  coversSchema,
  quotesSchema,
  textSchema,
  patchSchema,
  answersSchema,
  digestSchema,
  commandSchema,
  pullRequestSchema,
  reviewSchema,
]);
export type Rule = z.infer<typeof Rule>;

const RECOMPUTED = { schema, table, covers, quotes, text, patch, answers, digest };

/** The code that recomputes `rule`, or `undefined` if somebody must attest or judge it. */
export function recomputerOf({ rule }: Rule): RecomputedRule<Rule> | undefined {
  return (RECOMPUTED as Partial<Record<string, unknown>>)[rule] as RecomputedRule<Rule> | undefined;
}
