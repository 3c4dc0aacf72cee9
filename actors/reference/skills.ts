import { decodeText, utf8 } from "../../protocol/text/decode.ts";
import { auditPage } from "./a11y/audit.ts";
import { findingsSchema } from "./a11y/finding.ts";
import { UnauditablePageError } from "./a11y/limits.ts";
import { planRepairs } from "./a11y/plan.ts";

export type SkillResult = { readonly output: Uint8Array } | { readonly failure: string };

/** The reference agents' skills, each a function from one file to another. */
export const SKILL_FUNCTIONS = {
  "a11y.audit"(page: Uint8Array): SkillResult {
    try {
      return asJson(auditPage(page));
    } catch (error) {
      if (error instanceof UnauditablePageError) return { failure: error.message };
      throw error;
    }
  },

  "a11y.plan"(source: Uint8Array): SkillResult {
    const findings = findingsSchema.safeParse(jsonIn(source)).data;
    return findings ? asJson(planRepairs(findings)) : {
      failure: "The findings are not a JSON list of { id, kind, wcag, line, quote, message }.",
    };
  },
} as const;

export type Skill = keyof typeof SKILL_FUNCTIONS;

function jsonIn(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decodeText(bytes)?.text ?? "");
  } catch {
    return undefined;
  }
}

function asJson(records: readonly unknown[]): SkillResult {
  return { output: utf8(`${JSON.stringify(records, null, 2)}\n`) };
}
