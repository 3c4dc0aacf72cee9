import { digestOfJson, hexOf } from "../trust/digest.ts";
import { predicateTypeOf, type Receipt, type RoleRecord } from "./receipt.ts";

// The log's entries keep the form of version 1 for good, so that every release can audit every
// hall's log. A newer receipt is logged as a summary in that form, which pins it by its digest and
// has all that reputation follows from. Fields are named one by one here, so that none that a later
// version adds can get in.

const RULES_1: ReadonlySet<string> = new Set([
  ...["schema", "table", "covers", "quotes", "text", "patch", "answers", "digest"],
  ...["command", "pull-request", "review"],
]);

/** What the log holds for `receipt`, or `undefined` if it holds the receipt itself. */
export function summaryOf(receipt: Receipt): Receipt | undefined {
  const { _type, subject, predicate } = receipt;
  if (predicate.rulesVersion === undefined) return undefined;
  const { hall, mission, requester, outcome, ending, removedBy, difficulty, drill } = predicate;
  const { postedAt, closedAt, events, outageMs, transports, pact, dropped, settlement } = predicate;
  const whole = { name: `receipts/${mission}`, digest: { sha256: hexOf(digestOfJson(receipt)) } };
  return {
    _type,
    subject: [...subject, whole],
    predicateType: predicateTypeOf(1),
    predicate: {
      ...{ hall, mission, requester, outcome, ending, removedBy, difficulty, drill },
      ...{ postedAt, closedAt, events, outageMs, transports, pact, dropped, settlement },
      roles: predicate.roles.map(roleSummary),
    },
  };
}

function roleSummary(record: RoleRecord): RoleRecord {
  const { role, skills, status, points, earned, workMs, silent } = record;
  return {
    ...{ role, skills, status, points, earned, workMs, silent },
    holders: record.holders.map(({ agent, owner, attempts, workedMs, left }) => (
      { agent, owner, attempts, workedMs, left }
    )),
    checks: record.checks.filter(({ rule }) => RULES_1.has(rule))
      .map(({ output, rule, strength, by, status, code }) => (
        { output, rule, strength, by, status, code }
      )),
  };
}
