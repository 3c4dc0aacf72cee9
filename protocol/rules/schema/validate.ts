import { RULE_LIMITS } from "../limits.ts";
import { SCHEMA_LIMITS } from "./limits.ts";
import { Budget, type Report, type Schema, TooCostly, type Violation, Visit } from "./run.ts";
import { type Json, shown } from "./value.ts";

type Validity =
  | { readonly kind: "valid" }
  /** There is at least one violation, and one more than a result shows if there are that many. */
  | { readonly kind: "invalid"; readonly violations: readonly Violation[] }
  /** `cause` completes "checking it…". */
  | { readonly kind: "too_costly"; readonly cause: string };

/** Decides in one pass, which stops at the first violation. Only then does a second seek reasons. */
export function validate(schema: Schema, value: Json): Validity {
  const verdict = pass(schema, value, SCHEMA_LIMITS.steps);
  if (verdict instanceof TooCostly) return { kind: "too_costly", cause: verdict.message };
  if (verdict) return { kind: "valid" };
  const violations: Violation[] = [];
  pass(schema, value, SCHEMA_LIMITS.reasonSteps, {
    violations,
    mostViolations: RULE_LIMITS.reasons + 1,
  });
  if (violations.length === 0) {
    violations.push({ path: [], expected: "a value that the schema allows", found: shown(value) });
  }
  return { kind: "invalid", violations };
}

function pass(schema: Schema, value: Json, steps: number, report?: Report): boolean | TooCostly {
  try {
    return new Visit(new Budget(steps), report).run(schema, value);
  } catch (error) {
    if (error instanceof TooCostly) return error;
    throw error;
  }
}
