import * as z from "zod";
import type { Strength } from "./rule.ts";

// Apart from the rules themselves, so that replaying a chain loads no parser.

/** Each kind of rule: how strongly it is checked, and whether by the hall or by a party. */
export const RULE_KINDS = {
  schema: { strength: "recomputed", by: "hall" },
  table: { strength: "recomputed", by: "hall" },
  covers: { strength: "recomputed", by: "hall" },
  quotes: { strength: "recomputed", by: "hall" },
  text: { strength: "recomputed", by: "hall" },
  patch: { strength: "recomputed", by: "hall" },
  answers: { strength: "recomputed", by: "hall" },
  digest: { strength: "recomputed", by: "hall" },
  translation: { strength: "recomputed", by: "hall" },
  command: { strength: "attested", by: "party" },
  tests: { strength: "attested", by: "party" },
  "pull-request": { strength: "attested", by: "hall" },
  review: { strength: "judged", by: "party" },
} as const satisfies Record<string, { strength: Strength; by: "hall" | "party" }>;

export const RuleKind = z.enum(Object.keys(RULE_KINDS) as [keyof typeof RULE_KINDS]);
export type RuleKind = z.infer<typeof RuleKind>;

/** Whether a runner checks this kind of rule, by running something on its own machine. */
export function isRun(rule: RuleKind): rule is "command" | "tests" {
  return rule === "command" || rule === "tests";
}

export type RecomputedKind = {
  [Kind in RuleKind]: (typeof RULE_KINDS)[Kind]["strength"] extends "recomputed" ? Kind : never;
}[RuleKind];

/** The order of checking: nobody runs or reads work that a cheaper rule would send back. */
export const STRENGTHS = ["recomputed", "attested", "judged"] as const satisfies Strength[];
