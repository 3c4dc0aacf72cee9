import * as z from "zod";
import type { Digest } from "../trust/digest.ts";
import type { Plan, PlannedStep } from "./plan.ts";
import type { Effect, Move } from "./statement.ts";

/** What is known of one step. */
export interface JournalEntry {
  readonly step: PlannedStep;
  /** By its site's newest statement. Absent until there is one. */
  readonly effect?: Effect;
  /** The newest intent, while no statement has answered it. */
  readonly open?: { readonly intent: Digest; readonly move: Move };
  /** The last move, other than asking, that the site was told to make. */
  readonly asked?: Move;
  readonly intents: number;
  /** When its hold lapses at the earliest, counted from the intent on the hall's clock. */
  readonly heldUntil?: number;
  /** The move that its site declared and then, by its own statement, did not keep to. */
  readonly broke?: Move;
}

/** A settlement's progress. It follows from the plan and the chain alone. */
export interface Journal {
  readonly entries: readonly JournalEntry[];
  /** Once set it stays, so that no two coordinators can pull both ways. */
  readonly unwinding: boolean;
}

export interface Turn {
  readonly step: string;
  readonly move: Move;
}

export const SettlementOutcome = z.enum([
  "committed",
  "unwound",
  "partial",
  "in_doubt",
  "not_started",
]);
export type SettlementOutcome = z.infer<typeof SettlementOutcome>;

const REVERSED: readonly (Effect | undefined)[] = [
  "nothing",
  "cancelled",
  "expired",
  "compensated",
];

/** The effects that a site may state next, by the kind of step and where it stood. */
const FOLLOWS: Record<PlannedStep["kind"], Partial<Record<Effect | "unknown", readonly Effect[]>>> =
  {
    reservable: {
      unknown: ["nothing", "held", "expired"],
      held: ["held", "confirmed", "cancelled", "expired"],
    },
    compensable: { unknown: ["nothing", "done"], done: ["done", "compensated"] },
    irreversible: { unknown: ["nothing", "done"] },
  };

export function newJournal({ steps }: Plan): Journal {
  return { entries: steps.map((step) => ({ step, intents: 0 })), unwinding: false };
}

export function canFollow({ step, effect }: JournalEntry, next: Effect): boolean {
  return FOLLOWS[step.kind][effect ?? "unknown"]?.includes(next) ?? false;
}

/** Whether something has happened that cannot be taken back. */
function isPastReturn({ entries }: Journal): boolean {
  return entries.some(({ step, effect }) =>
    effect === "confirmed" || (effect === "done" && step.kind === "irreversible")
  );
}

/** Whether it may still turn round: nothing final has happened, or may be happening. */
export function canUnwind(journal: Journal): boolean {
  const mayBeFinal = ({ step, open, asked }: JournalEntry): boolean =>
    open !== undefined && (asked === "confirm" || step.kind === "irreversible");
  return !journal.unwinding && !isPastReturn(journal) && !journal.entries.some(mayBeFinal);
}

/** The turns that may be taken now, the best first. With none left, the settlement is over. */
export function turnsOf(journal: Journal): Turn[] {
  const { entries, unwinding } = journal;
  const turns = (
    each: (entry: JournalEntry) => Move | undefined,
    among: readonly JournalEntry[],
  ): Turn[] =>
    among.flatMap((entry) => {
      const move = entry.open ? "status" : each(entry);
      return move ? [{ step: entry.step.name, move }] : [];
    });
  if (unwinding) return turns(reversal, entries.toReversed());
  const confirms = turns(
    ({ effect, broke }) => effect === "held" && !broke ? "confirm" : undefined,
    entries,
  );
  if (isPastReturn(journal)) return confirms;
  const begins = turns(
    ({ step, effect }) => effect ? undefined : step.kind === "reservable" ? "reserve" : "execute",
    entries,
  );
  return [...begins, ...confirms].slice(0, 1);
}

function reversal({ step, effect, broke }: JournalEntry): Move | undefined {
  // A step that was never begun is asked about too: only its site's word shows that nothing happened.
  if (!effect) return "status";
  if (effect === "held") return broke === "cancel" ? undefined : "cancel";
  return effect === "done" && step.kind === "compensable" && !broke ? "compensate" : undefined;
}

export function intended(
  journal: Journal,
  { step, move }: Turn,
  intent: Digest,
  at: number,
): Journal {
  return withEntry(journal, step, (entry) => ({
    ...entry,
    open: { intent, move },
    asked: move === "status" ? entry.asked : move,
    intents: entry.intents + 1,
    heldUntil: move === "reserve" ? at + entry.step.lifetimeMs! : entry.heldUntil,
  }));
}

export function stated(journal: Journal, step: string, effect: Effect, at: number): Journal {
  const next = withEntry(journal, step, (entry) => (
    { ...entry, effect, open: undefined, broke: breachIn(entry, effect, at) ?? entry.broke }
  ));
  const hasFailed = next.entries.some(({ effect, broke }) => REVERSED.includes(effect) || broke);
  return hasFailed && canUnwind(next) ? { ...next, unwinding: true } : next;
}

/** The move that a site's statement of `effect` shows that it did not keep to, if there is one. */
function breachIn(entry: JournalEntry, effect: Effect, at: number): Move | undefined {
  const { move } = entry.open!;
  if (effect === entry.effect && move !== "status") return move;
  if (effect === "expired" && at < (entry.heldUntil ?? 0)) return "reserve";
  if (effect === "confirmed" && entry.asked === "cancel") return "cancel";
  const isFinal = effect === "done" && entry.step.kind === "irreversible";
  return isFinal && entry.asked === undefined ? "execute" : undefined;
}

/** What the statements add up to. A step without one is never taken to be untouched. */
export function outcomeOf({ entries }: Journal): Exclude<SettlementOutcome, "not_started"> {
  if (entries.some(({ effect, open, broke }) => open || !effect || (effect === "held" && !broke))) {
    return "in_doubt";
  }
  if (entries.every(({ effect }) => effect === "confirmed" || effect === "done")) {
    return "committed";
  }
  return entries.every(({ effect }) => REVERSED.includes(effect)) ? "unwound" : "partial";
}

function withEntry(
  journal: Journal,
  name: string,
  change: (entry: JournalEntry) => JournalEntry,
): Journal {
  return {
    ...journal,
    entries: journal.entries.map((entry) => entry.step.name === name ? change(entry) : entry),
  };
}
