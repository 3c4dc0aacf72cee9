import * as z from "zod";
import { groupBy } from "../group_by.ts";
import { totalCost } from "../mission/batch.ts";
import { roundUsd } from "../mission/usage.ts";
import type { Receipt, RoleRecord } from "./receipt.ts";

export const StatsBy = z.enum(["helper", "model", "skill"]);
export type StatsBy = z.infer<typeof StatsBy>;

/** A role counts once for each helper that held it. A figure with no role behind it is null. */
export const Figures = z.object({
  roles: z.int(),
  accepted: z.int(),
  firstTry: z.object({ rate: z.number().nullable(), roles: z.int() })
    .describe("Of the roles whose first try was decided, those accepted at that try."),
  time: z.object({ medianMs: z.number().nullable(), roles: z.int() })
    .describe("The median time that the holder had the work, over the accepted roles."),
  cost: z.object({
    perAcceptedUsd: z.number().nullable(),
    spentUsd: z.number().nullable(),
    roles: z.int(),
    accepted: z.int(),
  }).describe("Over the roles that reported a cost, failed ones too. It is the helpers' own word."),
});
export type Figures = z.infer<typeof Figures>;

export const StatsRow = Figures.extend({
  key: z.string().nullable()
    .describe("An agent's id, a model or a skill. Null for the roles whose holder named no model."),
});
export type StatsRow = z.infer<typeof StatsRow>;

export const Stats = z.object({
  rows: z.array(StatsRow).describe("Those with the most accepted roles first."),
  total: Figures.describe("Each role once, though one with several skills is in several rows."),
});
export type Stats = z.infer<typeof Stats>;

/** One helper's turn at one role: all that the figures need of a receipt. */
export interface Holding {
  readonly holder: RoleRecord["holders"][number];
  readonly skills: readonly string[];
  readonly accepted: boolean;
  /** A first try that a cancel or a silent checker cut short is neither a pass nor a failure. */
  readonly isFirstTryDecided: boolean;
}

/** Those of a whole receipt, not of the log's summary. A drill has none. */
export function holdingsOf({ predicate: { drill, roles } }: Receipt): Holding[] {
  if (drill) return [];
  return roles.flatMap(({ holders, skills, status, checks }) =>
    holders.filter(({ left, attempts, workedMs }) => left || attempts > 0 || workedMs > 0)
      .map((holder) => {
        const accepted = status === "accepted" && !holder.left;
        const isFirstTryDecided = accepted || holder.left !== undefined || holder.attempts > 1 ||
          checks.some(({ status }) => status === "fail");
        return { holder, skills, accepted, isFirstTryDecided };
      })
  );
}

/** What receipts say of helpers' work. Agents that `aliases` gives one name count as one helper. */
export function statsOf(
  receipts: Iterable<Receipt>,
  by: StatsBy,
  aliases?: ReadonlyMap<string, string>,
): Stats {
  return statsOfHoldings([...receipts].flatMap(holdingsOf), by, aliases);
}

export function statsOfHoldings(
  holdings: readonly Holding[],
  by: StatsBy,
  aliases: ReadonlyMap<string, string> = new Map(),
): Stats {
  const keyed = holdings.flatMap((holding) =>
    keysOf(holding, by).map((key) => ({ key: aliases.get(key!) ?? key, holding }))
  );
  const rows = [...groupBy(keyed, ({ key }) => key)]
    .map(([key, its]) => ({ key, ...figuresOf(its.map(({ holding }) => holding)) }))
    .sort((a, b) =>
      b.accepted - a.accepted || b.roles - a.roles || ((a.key ?? "") < (b.key ?? "") ? -1 : 1)
    );
  return { rows, total: figuresOf(holdings) };
}

function keysOf({ skills, holder: { agent, usage } }: Holding, by: StatsBy): (string | null)[] {
  switch (by) {
    case "helper":
      return [agent];
    case "model":
      return [usage?.model ?? (usage?.harness ? `${usage.harness} (no model named)` : null)];
    case "skill":
      return [...new Set(skills)];
  }
}

function figuresOf(holdings: readonly Holding[]): Figures {
  const accepted = holdings.filter((holding) => holding.accepted);
  const decided = holdings.filter((holding) => holding.isFirstTryDecided).length;
  const atOnce = accepted.filter(({ holder }) => holder.attempts === 1).length;
  const costed = holdings.filter(({ holder }) => holder.usage?.costUsd !== undefined);
  const paidFor = costed.filter((holding) => holding.accepted).length;
  const spentUsd = totalCost(costed.map(({ holder }) => holder.usage!.costUsd)) ?? null;
  return {
    roles: holdings.length,
    accepted: accepted.length,
    firstTry: { rate: decided > 0 ? atOnce / decided : null, roles: decided },
    time: {
      medianMs: median(accepted.map(({ holder }) => holder.workedMs)),
      roles: accepted.length,
    },
    cost: {
      perAcceptedUsd: paidFor > 0 ? roundUsd(spentUsd! / paidFor) : null,
      spentUsd,
      roles: costed.length,
      accepted: paidFor,
    },
  };
}

function median(values: readonly number[]): number | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round((sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2);
}

/** Only all and none read as 100% and 0%. */
export function formatRate(rate: number): string {
  const rounded = Math.round(100 * rate);
  return `${rate > 0 && rate < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}
