import type { Event } from "../../protocol/mission/chain.ts";
import type { Delivery, Result } from "../../protocol/mission/facts.ts";
import type { FileRef } from "../../protocol/mission/names.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";

/** One submission, and what became of it. */
export interface Attempt {
  readonly role: string;
  /** Which of the role's holders made it, from 0. */
  readonly holder: number;
  readonly at: number;
  readonly outputs: readonly Delivery[];
  status: "checking" | "accepted" | "unverified" | "failed" | "changes asked";
  failure?: Failure;
}

export interface Failure {
  readonly by: AgentId;
  readonly results: readonly Result[];
  readonly note: FileRef;
  /** What the note says. Absent where the page had no room for it. */
  reasons?: readonly Reason[] | "removed";
}

/** Every submission among `events`, oldest first. It reads no note. */
export function attemptsOf(events: readonly Event[]): Attempt[] {
  const attempts: Attempt[] = [];
  const claims = new Map<string, number>();
  for (const { at, facts } of events) {
    for (const fact of facts) {
      if (!("role" in fact) || !fact.role) continue;
      const { role } = fact;
      const holder = claims.get(role) ?? 0;
      if (fact.type === "claimed") claims.set(role, holder + 1);
      if (fact.type === "submitted") {
        attempts.push({ role, holder, at, outputs: fact.outputs, status: "checking" });
      }
      const open = attempts.findLast((each) => each.role === role);
      if (open?.status !== "checking") continue;
      if (fact.type === "checked") {
        const results = fact.results.filter(({ status }) => status === "fail");
        if (results.length > 0) open.failure = { by: fact.by, results, note: fact.reasons! };
      }
      if (fact.type === "returned") open.status = fact.byOpinion ? "changes asked" : "failed";
      if (fact.type === "ended") {
        open.status = fact.status === "accepted" ? "accepted" : "unverified";
      }
    }
  }
  return attempts;
}
