import { RULE_KINDS, type RuleKind, STRENGTHS } from "../rules/kinds.ts";
import type { Strength } from "../rules/rule.ts";
import type { AgentId } from "../trust/keys.ts";
import type { Result } from "./facts.ts";
import type { Mission, Role } from "./state.ts";
import type { RoleTerms } from "./terms.ts";

/** One rule of one output, and who must give its verdict. */
export interface DueRule {
  readonly output: string;
  readonly index: number;
  readonly rule: RuleKind;
  readonly strength: Strength;
  readonly by: AgentId;
}

export function checksOf(mission: Mission, role: RoleTerms): DueRule[] {
  return role.outputs.flatMap(({ name, rules }) =>
    rules.map(({ rule, by }, index) => ({
      output: name,
      index,
      rule,
      strength: RULE_KINDS[rule].strength,
      by: RULE_KINDS[rule].by === "hall" ? mission.hall : by ?? mission.requester.agent,
    }))
  );
}

/** The entry of `list` that is about the same rule as `check`. */
export function about<T extends Pick<Result, "output" | "index">>(
  list: readonly T[],
  check: Pick<Result, "output" | "index">,
): T | undefined {
  return list.find(({ output, index }) => output === check.output && index === check.index);
}

/** The checks that a role's submission waits for now: the open ones of the first strength. */
export function dueChecks(mission: Mission, role: Role): DueRule[] {
  if (role.state.status !== "checking") return [];
  const open = checksOf(mission, role.terms)
    .filter((check) => !about(role.submission!.results, check));
  const first = STRENGTHS.find((strength) => open.some((check) => check.strength === strength));
  return open.filter((check) => check.strength === first);
}
