import type { SettlementOutcome } from "./journal.ts";
import type { SettlementRecord } from "./settling.ts";
import type { Effect, Move } from "./statement.ts";

const OUTCOMES: Record<SettlementOutcome, string> = {
  committed: "committed: every site signed that its step took effect.",
  unwound: "unwound: every site signed that its step was reversed, or never happened.",
  partial: "PARTIAL: some effects stand, and the plan is not complete.",
  in_doubt: "IN DOUBT: some step has no final statement from its site.",
  not_started: "not started: nobody has consented, so no site was told to act.",
};

const EFFECTS: Record<Effect, string> = {
  nothing: "nothing was done",
  held: "held",
  confirmed: "confirmed",
  cancelled: "the hold was cancelled",
  expired: "the hold lapsed",
  done: "done",
  compensated: "done, and then undone",
};

/** A settlement as it stands, in plain sentences. */
export function settlementLines(record: SettlementRecord): string[] {
  const { guarantee, outcome, steps } = record;
  return [
    `Settlement (${guarantee}) is ${OUTCOMES[outcome]}`,
    ...steps.map(({ name, site, kind, effect, unanswered }) => {
      const known = effect ? EFFECTS[effect] : "no statement";
      const doubt = unanswered ? `; "${unanswered}" is unanswered` : "";
      return `  ${name} (${kind}) at ${site}${
        outcome === "not_started" ? "" : `: ${known}${doubt}`
      }`;
    }),
    ...breachesOf(record),
  ];
}

/** A sentence for each step whose site, by its own statement, did not keep to its declaration. */
export function breachesOf({ steps }: SettlementRecord): string[] {
  return steps.flatMap(({ name, site, kind, broke }) =>
    broke
      ? `${site} broke its signed declaration: it declared the step ${name} ${kind}, and then ` +
        `signed that ${breach(broke)}.`
      : []
  );
}

function breach(move: Move): string {
  if (move === "execute") return "it was done, though nobody had asked for it";
  return move === "reserve" ? "the hold had lapsed, before its time" : `it did not ${move} it`;
}
