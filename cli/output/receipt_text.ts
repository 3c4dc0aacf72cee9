import { shownBy } from "../../protocol/mission/shown.ts";
import { ENDING_SENTENCES } from "../../protocol/mission/story.ts";
import { describeUsage } from "../../protocol/mission/usage.ts";
import type { Receipt, RoleRecord } from "../../protocol/receipt/receipt.ts";
import { settlementLines } from "../../protocol/settlement/account.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";

const LEAVINGS = {
  silent: "defaulted by silence",
  attempts: "defaulted by using up its attempts",
  rejected: "was sent back by the reviewer, which is no default",
  released: "released the role",
} as const;

/** A receipt as a short account for a person. */
export function receiptLines({ predicate }: Receipt, nameOf: (agent: AgentId) => string): string[] {
  const { mission, drill, ending, requester, pact, dropped, roles, settlement } = predicate;
  return [
    `${mission}${drill ? " (a drill)" : ""}: ${ENDING_SENTENCES[ending]}`,
    `Requester: ${nameOf(requester.agent)}`,
    ...pact ? [`Pact: ${pact.digest}${pact.presigned ? " (presigned by the requester)" : ""}`] : [],
    ...dropped.map(({ agent }) => `Dropped before the pact bound: ${nameOf(agent)}`),
    ...roles.flatMap((role) => roleLines(role, nameOf)),
    ...settlement ? settlementLines(settlement) : [],
  ];
}

function roleLines(role: RoleRecord, nameOf: (agent: AgentId) => string): string[] {
  return [
    `${role.role}: ${role.status}`,
    ...role.holders.flatMap(({ agent, left, usage }) => [
      `  ${nameOf(agent)} ${
        left ? LEAVINGS[left] : `earned ${role.earned} of ${role.points} points`
      }`,
      ...usage ? [`    ${describeUsage(usage)}`] : [],
    ]),
    ...role.checks.filter(({ status }) => status !== "pending" || role.status === "unverified")
      .flatMap(({ output, rule, strength, by, status, code, counts, score }) => [
        `  ${output}, ${rule}: ${status}${status === "fail" ? ` (${code})` : ""}, ` +
        `${strength}${by ? ` by ${nameOf(by)}` : ""}`,
        ...[shownBy({ rule, status, counts, score }) ?? []].flat().map((shown) => `    ${shown}`),
      ]),
    ...role.silent.map((agent) => `  No verdict came from ${nameOf(agent)}`),
  ];
}
