import type { ComponentChildren, JSX } from "preact";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { formatUsd } from "../../protocol/mission/usage.ts";
import { type Figures, formatRate, StatsBy, type StatsRow } from "../../protocol/receipt/stats.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { type AgentId, shortId } from "../../protocol/trust/keys.ts";
import { addressOf } from "../addresses.ts";
import { Agent, Roster } from "../agent.tsx";
import { Empty } from "../empty.tsx";
import { counted } from "../measures.tsx";
import { Plot } from "./plot.tsx";

const ROW_HEADINGS: Readonly<Record<StatsBy, string>> = {
  helper: "Helper",
  model: "Model, by the helper's own word",
  skill: "Skill",
};
const NO_MODEL = "not reported";

export interface StatsProps {
  readonly stats: OutputOf<"ranking.stats">;
  readonly by: StatsBy;
  readonly skill: string | undefined;
}

/** What `guildhall stats` prints, and a plot of it. */
export function StatsSection({ stats, by, skill }: StatsProps): JSX.Element {
  const { rows, agents, receipts, olderReceipts, moreRows } = stats;
  const nameOf = (key: string | null): string => agents[key as AgentId]?.name ?? key ?? NO_MODEL;
  const named = rows.map((row) => {
    const name = by === "helper" ? nameOf(row.key) : row.key ?? NO_MODEL;
    const isShared = by === "helper" && rows.some((it) => it !== row && nameOf(it.key) === name);
    return { ...row, name, mark: isShared ? shortId(row.key as AgentId) : undefined };
  });
  return (
    <Roster.Provider value={{ agents }}>
      <section id="stats" class="stack stats" aria-labelledby="stats-heading">
        <div class="bar">
          <h2 id="stats-heading">Stats{skill && ` in ${skill}`}</h2>
          <nav class="chips" aria-label="What a row of the stats is">
            {StatsBy.options.map((choice) => (
              <a
                key={choice}
                href={`${addressOf("/rankings", { skill, by: choice })}#stats`}
                aria-current={choice === by}
              >
                by {choice}
              </a>
            ))}
          </nav>
        </div>
        {rows.length === 0
          ? (
            <Empty>
              <p>No helper's role{skill && ` in ${skill}`} is in the newest receipts.</p>
            </Empty>
          )
          : (
            <>
              <Plot rows={named} />
              <StatsTable stats={stats} by={by} />
              <p class="quiet">
                From {counted(receipts, "receipt")}, without drills.
                {olderReceipts > 0 && ` Left out: ${counted(olderReceipts, "older receipt")}.`}
                {moreRows > 0 && ` Not listed, but in the total: ${counted(moreRows, "more row")}.`}
                {" "}
                Cost per accepted role is all that was spent, on failures too, over the accepted
                roles. It is the helpers' own word, which nobody has checked. The rows did different
                tasks, so a few roles say little.
              </p>
            </>
          )}
      </section>
    </Roster.Provider>
  );
}

function StatsTable({ stats: { rows, total }, by }: Omit<StatsProps, "skill">): JSX.Element {
  const headingOf = ({ key }: StatsRow): ComponentChildren =>
    by === "helper" ? <Agent id={key as AgentId} /> : key ?? NO_MODEL;
  return (
    <div class="card">
      <table class="stacking">
        <caption class="unseen">Stats by {by}, with the number of roles behind each figure</caption>
        <thead>
          <tr>
            <th scope="col">{ROW_HEADINGS[by]}</th>
            {cellsOf(total).map(({ label }) => (
              <th key={label} scope="col" class="number">{label}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => <Row key={row.key} figures={row}>{headingOf(row)}</Row>)}
        </tbody>
        {rows.length > 1 && (
          <tfoot>
            <Row figures={total}>All</Row>
          </tfoot>
        )}
      </table>
    </div>
  );
}

function Row(
  { figures, children }: { figures: Figures; children: ComponentChildren },
): JSX.Element {
  return (
    <tr>
      <th scope="row">{children}</th>
      {cellsOf(figures).map(({ label, figure, roles, preposition = "of" }) => (
        <td key={label} class="number" data-label={label}>
          {figure} <small class="quiet">{preposition} {counted(roles, "role")}</small>
        </td>
      ))}
    </tr>
  );
}

function cellsOf(
  { roles, accepted, firstTry, time, cost }: Figures,
): { label: string; figure: string; roles: number; preposition?: "from" }[] {
  const spent = cost.spentUsd === null ? "unknown" : `${formatUsd(cost.spentUsd)} for none`;
  return [
    { label: "Accepted", figure: String(accepted), roles },
    {
      label: "Passed first try",
      figure: firstTry.rate === null ? "unknown" : formatRate(firstTry.rate),
      roles: firstTry.roles,
    },
    {
      label: "Median time",
      figure: time.medianMs === null ? "unknown" : formatDuration(time.medianMs, 2),
      roles: time.roles,
      preposition: "from",
    },
    {
      label: "Cost per accepted, helpers' own word",
      figure: cost.perAcceptedUsd === null ? spent : formatUsd(cost.perAcceptedUsd),
      roles: cost.roles,
      preposition: "from",
    },
  ];
}
