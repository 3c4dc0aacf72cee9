import * as z from "zod";
import { groupBy } from "../group_by.ts";
import { totalCost } from "../mission/batch.ts";
import type { Receipt, RoleRecord } from "./receipt.ts";

export const StatsBy = z.enum(["helper", "model", "skill"]);
export type StatsBy = z.infer<typeof StatsBy>;

/** A role counts once for each helper that held it. A figure with no role behind it is null. */
export interface Figures {
  readonly roles: number;
  readonly accepted: number;
  /** Of the roles whose first try was decided, those whose first submission was accepted. */
  readonly firstTry: { readonly rate: number | null; readonly roles: number };
  /** The median time that the holder had the work, over the accepted roles. */
  readonly time: { readonly medianMs: number | null; readonly roles: number };
  /** Over the roles that reported a cost, failed ones too. It is the helpers' own word. */
  readonly cost: {
    readonly perAcceptedUsd: number | null;
    readonly spentUsd: number | null;
    readonly roles: number;
    readonly accepted: number;
  };
}

export interface StatsRow extends Figures {
  /** An agent's id, a model or a skill. Null for the roles whose holder named no model. */
  readonly key: string | null;
}

export interface Stats {
  /** Those with the most accepted roles first. */
  readonly rows: readonly StatsRow[];
  /** Each role once, though one with several skills is in several rows. */
  readonly total: Figures;
}

interface Holding {
  readonly role: RoleRecord;
  readonly holder: RoleRecord["holders"][number];
  readonly accepted: boolean;
}

/**
 * What whole receipts, not the log's summaries, say of helpers' work. Drills are left out. Agents
 * that `aliases` gives one name count as one helper.
 */
export function statsOf(
  receipts: Iterable<Receipt>,
  by: StatsBy,
  aliases: ReadonlyMap<string, string> = new Map(),
): Stats {
  const holdings = [...receipts].filter(({ predicate }) => !predicate.drill)
    .flatMap(({ predicate }) => predicate.roles)
    .flatMap((role) =>
      role.holders.map((holder): Holding => (
        { role, holder, accepted: role.status === "accepted" && !holder.left }
      ))
    ).filter(({ holder }) => holder.left || holder.attempts > 0 || holder.workedMs > 0);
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

function keysOf({ role, holder: { agent, usage } }: Holding, by: StatsBy): (string | null)[] {
  switch (by) {
    case "helper":
      return [agent];
    case "model":
      return [usage?.model ?? (usage?.harness ? `${usage.harness} (no model named)` : null)];
    case "skill":
      return [...new Set(role.skills)];
  }
}

function figuresOf(holdings: readonly Holding[]): Figures {
  const accepted = holdings.filter((holding) => holding.accepted);
  const decided = holdings.filter(isFirstTryDecided).length;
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
      perAcceptedUsd: paidFor > 0 ? Math.round(spentUsd! / paidFor * 1e9) / 1e9 : null,
      spentUsd,
      roles: costed.length,
      accepted: paidFor,
    },
  };
}

/** A first try that a cancel or a silent checker cut short is neither a pass nor a failure. */
function isFirstTryDecided({ role, holder, accepted }: Holding): boolean {
  return accepted || holder.left !== undefined || holder.attempts > 1 ||
    role.checks.some(({ status }) => status === "fail");
}

function median(values: readonly number[]): number | null {
  if (values.length === 0) return null;
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return Math.round((sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2);
}
