import { formatUsd } from "../../protocol/mission/usage.ts";
import {
  type Figures,
  formatRate,
  type StatsBy,
  type StatsRow,
} from "../../protocol/receipt/stats.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { csvText } from "./csv.ts";

export interface NamedRow extends StatsRow {
  /** What to call its key. */
  readonly name: string;
}

export const COST_NOTE = "Cost is the helpers' own word, which nobody has checked.";

export function statsLines(by: StatsBy, rows: readonly NamedRow[], total: Figures): string[] {
  const table = [
    ["roles", "accepted", "first try", "median time", "cost per accepted", by],
    ...rows.map((row) => [...cellsOf(row), row.name]),
    ...rows.length > 1 ? [[...cellsOf(total), "(all)"]] : [],
  ];
  const widths = table[0]!.map((_, column) =>
    table.reduce((widest, cells) => Math.max(widest, cells[column]!.length), 0)
  );
  return [
    ...table.map((cells) =>
      cells.map((cell, column) => column < cells.length - 1 ? cell.padStart(widths[column]!) : cell)
        .join("  ")
    ),
    "",
    "In brackets: the roles behind the figure.",
    "Cost per accepted is all that those roles spent, failed ones too, over the accepted ones.",
    COST_NOTE,
  ];
}

function cellsOf({ roles, accepted, firstTry, time, cost }: Figures): string[] {
  const spent = cost.spentUsd === null ? "unknown" : `${formatUsd(cost.spentUsd)} for none`;
  return [
    String(roles),
    String(accepted),
    `${firstTry.rate === null ? "-" : formatRate(firstTry.rate)} (${firstTry.roles})`,
    `${time.medianMs === null ? "-" : formatDuration(time.medianMs, 2)} (${time.roles})`,
    `${cost.perAcceptedUsd === null ? spent : formatUsd(cost.perAcceptedUsd)} (${cost.roles})`,
  ];
}

export function statsCsv(by: StatsBy, rows: readonly NamedRow[]): string {
  const id = (text: string | null): (string | null)[] => by === "helper" ? [text] : [];
  return csvText([
    [
      ...[by, ...id("agent"), "roles", "accepted", "first_try_rate", "first_try_roles"],
      ...["median_seconds", "median_roles", "reported_usd_per_accepted", "reported_usd_spent"],
      ...["cost_roles", "cost_roles_accepted"],
    ],
    ...rows.map(({ name, key, roles, accepted, firstTry, time, cost }) => [
      ...[name, ...id(key), roles, accepted],
      ...[firstTry.rate && Number(firstTry.rate.toFixed(4)), firstTry.roles],
      ...[time.medianMs && time.medianMs / 1000, time.roles],
      ...[cost.perAcceptedUsd, cost.spentUsd, cost.roles, cost.accepted],
    ]),
  ]);
}
