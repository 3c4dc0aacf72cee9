import * as z from "zod";
import { limitsOf } from "../limits.ts";
import { closed, type Fact, type FactOf } from "../mission/facts.ts";
import type { FileRef } from "../mission/names.ts";
import { clock, type Mission, type Settling } from "../mission/state.ts";
import { Digest, digestOfJson } from "../trust/digest.ts";
import {
  intended,
  type Journal,
  newJournal,
  outcomeOf,
  SettlementOutcome,
  stated,
  turnsOf,
} from "./journal.ts";
import { Guarantee, outputNamed, PlannedStep, type PostedStep } from "./plan.ts";
import { Effect, Move } from "./statement.ts";

/** What consent and every statement name. It is one mission's alone, and pins the whole posting. */
export function planDigestOf({ hall, id, requester, terms }: Mission): Digest {
  const { settlement: plan, posting } = terms;
  return digestOfJson({ hall, mission: id, requester: requester.agent, plan, posting });
}

export function isLeased({ lease }: Settling, at: number): boolean {
  return lease !== undefined && lease.until > at;
}

/** A step's arguments, with each output that it names as its reference. */
export function inputOf(
  step: PostedStep,
  delivered: ReadonlyMap<string, FileRef>,
): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(step.with).map(([field, value]) => {
      const output = outputNamed(value);
      return [field, output === undefined ? value : { output, ...delivered.get(output)! }];
    }),
  );
}

type SettlementFact = FactOf<"settling" | "consented" | "intended" | "stated" | "unwinding">;

export function evolveSettling(
  { settling, terms }: Mission,
  fact: SettlementFact,
  at: number,
): Settling {
  if (fact.type === "settling") {
    return {
      clock: clock(at, terms.settlement!.waitMs),
      journal: newJournal(terms.settlement!),
      leases: 0,
    };
  }
  const { clock: due, journal, lease, leases } = settling!;
  const until = at + limitsOf(terms).leaseMs;
  const renewed = (journal: Journal): Settling => ({
    ...settling!,
    journal,
    lease: { ...lease!, until },
  });
  switch (fact.type) {
    case "consented":
      return {
        // A deadline that fell just after consent would leave no time to finish or to unwind.
        clock: {
          since: due.since,
          until: Math.max(due.until, at + limitsOf(terms).finishMs),
        },
        journal,
        lease: { coordinator: fact.coordinator, until },
        leases: leases + 1,
      };
    case "intended":
      return renewed(intended(journal, fact, fact.intent, at));
    case "stated":
      return renewed(stated(journal, fact.step, fact.effect, at));
    case "unwinding":
      return renewed({ ...journal, unwinding: true });
  }
}

/** What follows for a mission with a plan, once every role is accepted. */
export function settlingConsequence({ settling }: Mission): Fact | undefined {
  if (!settling) return { type: "settling" };
  return turnsOf(settling.journal).length === 0 ? closedAsItStands(settling) : undefined;
}

export function closedAsItStands({ journal }: Settling): Fact {
  return closed(outcomeOf(journal) === "committed" ? "all_accepted" : "not_settled");
}

/** A settlement as a receipt and a view give it. */
export const SettlementRecord = z.strictObject({
  plan: Digest,
  guarantee: Guarantee,
  outcome: SettlementOutcome.describe(
    "Until the mission closes: what it would be if it closed now.",
  ),
  steps: z.array(
    PlannedStep.pick({ name: true, site: true, key: true, kind: true }).extend({
      effect: Effect.optional().describe("By the site's newest statement."),
      unanswered: Move.optional().describe("A call whose result is not known."),
      broke: Move.optional().describe(
        "A move that the site declared, and by its own statement did not keep to.",
      ),
    }),
  ),
});
export type SettlementRecord = z.infer<typeof SettlementRecord>;

export function settlementRecordOf(mission: Mission): SettlementRecord | undefined {
  const { settling, terms: { settlement: plan } } = mission;
  return plan && {
    plan: planDigestOf(mission),
    guarantee: plan.guarantee,
    outcome: settling?.lease ? outcomeOf(settling.journal) : "not_started",
    steps: (settling?.journal ?? newJournal(plan)).entries.map((
      { step: { name, site, key, kind }, effect, open, asked, broke },
    ) => (
      { name, site, key, kind, effect, unanswered: open && (asked ?? open.move), broke }
    )),
  };
}
