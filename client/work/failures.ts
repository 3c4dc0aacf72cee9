import type { Leaving } from "../../protocol/mission/facts.ts";
import { parseMessage, parseReasons } from "../../protocol/mission/note.ts";
import type { Role } from "../../protocol/mission/state.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Mirror } from "../mirror.ts";

/** The newest reasons that are kept of one holder, so that they do not crowd out the brief. */
const MOST_REASONS = 20;

/** How an earlier holder lost a role. */
export interface Failure {
  readonly agent: AgentId;
  readonly left: Leaving;
  /** Those of its failed verdicts, each once, and then its note if it gave the role back. */
  readonly reasons: readonly Reason[];
}

export async function failuresOf({ chain, read }: Mirror, role: Role): Promise<Failure[]> {
  if (!role.tenures[0]!.left) return [];
  const failures: Failure[] = [];
  let reasons: Reason[] = [];
  for (const { facts, command: { payload: { body } } } of [...chain.events]) {
    for (const fact of facts) {
      if (!("role" in fact) || fact.role !== role.terms.name) continue;
      if (fact.type === "checked" && fact.results.some(({ status }) => status === "fail")) {
        const note = fact.reasons && await read(fact.reasons);
        if (note) reasons.push(...parseReasons(note));
      }
      if (fact.type !== "vacated") continue;
      const note = body.type === "release" && body.text && await read(body.text);
      if (note) reasons.push({ message: parseMessage(note) });
      const distinct = [...new Map(reasons.map((reason) => [reason.message, reason])).values()];
      const more = distinct.length - MOST_REASONS;
      const earlier = more > 0 ? [{ message: `${more} earlier reasons are left out.` }] : [];
      const kept = [...earlier, ...distinct.slice(-MOST_REASONS)];
      failures.push({ agent: fact.agent, left: fact.cause, reasons: kept });
      reasons = [];
    }
  }
  return failures;
}
