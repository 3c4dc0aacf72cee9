import type { JSX } from "preact";
import { formatUsd } from "../../protocol/mission/usage.ts";
import { formatRate, type StatsRow } from "../../protocol/receipt/stats.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { counted } from "../measures.tsx";
import {
  costAxisOf,
  HEIGHT_PX,
  heightOf,
  LABEL_GAP_PX,
  likelyRates,
  placeLabels,
} from "./plot_layout.ts";

const MOST_POINTS = 10;
const LABEL_CHARS = 18;
const RATE_TICKS = [0, 0.25, 0.5, 0.75, 1];

export interface PlotRow extends StatsRow {
  readonly name: string;
  /** What tells it from another row of that name. */
  readonly mark?: string;
}

/** First-try pass rate against cost. The table that follows it has every figure. */
export function Plot({ rows }: { rows: readonly PlotRow[] }): JSX.Element {
  const known = rows.flatMap(({ name, mark, firstTry: { rate, roles }, cost }) => {
    const label = mark
      ? `${clip(name, LABEL_CHARS - mark.length)} ${mark}`
      : clip(name, LABEL_CHARS);
    const usd = cost.perAcceptedUsd;
    return rate === null || usd === null ? [] : [{ name, label, rate, roles, usd }];
  });
  if (known.length === 0) {
    return <p class="notice">There is no plot, since no accepted role has a reported cost.</p>;
  }
  const axis = costAxisOf(known.slice(0, MOST_POINTS).map(({ usd }) => usd));
  const points = known.slice(0, MOST_POINTS).map((point) => ({
    ...point,
    share: axis.shareOf(point.usd),
    y: heightOf(point.rate),
    words: `${point.name}: ${formatRate(point.rate)} of ${counted(point.roles, "role")}, at ${
      formatUsd(point.usd)
    }`,
  }));
  const places = placeLabels(points);
  const across = (share: number): string => `${(100 * share).toFixed(2)}%`;
  return (
    <figure class="card plot">
      <p class="axis-name">Passed at the first try</p>
      <div class="plot-area">
        <svg
          width="100%"
          height={HEIGHT_PX}
          role="img"
          aria-label={`Pass rate against cost. ${points.map(({ words }) => words).join(". ")}.`}
        >
          {RATE_TICKS.map((rate) => (
            <g key={rate} class="tick">
              <line x1="0" x2="100%" y1={heightOf(rate)} y2={heightOf(rate)} />
              <text x="-10" y={heightOf(rate)} text-anchor="end">{formatRate(rate)}</text>
            </g>
          ))}
          {axis.ticks.map((usd) => {
            const x = across(axis.shareOf(usd));
            return (
              <g key={usd} class="tick">
                <line x1={x} x2={x} y1="0" y2={HEIGHT_PX} />
                <text x={x} y={HEIGHT_PX + 20} text-anchor="middle">
                  {Number.isInteger(usd) || usd < 0.01 ? `$${usd}` : formatUsd(usd)}
                </text>
              </g>
            );
          })}
          {points.map(({ share, rate, roles }, index) => {
            const [y1, y2] = likelyRates(rate, roles).map(heightOf);
            const x = across(share);
            return <line key={index} class="likely" x1={x} x2={x} y1={y1} y2={y2} />;
          })}
          {points.map(({ share, y, label, words }, index) => {
            const { side, y: labelY } = places[index]!;
            return (
              <svg key={index} class="point" x={across(share)} aria-hidden="true">
                <title>{words}</title>
                <line x1="0" y1={y} x2={side * (LABEL_GAP_PX - 3)} y2={labelY} />
                <circle cy={y} r="6" />
                <text x={side * LABEL_GAP_PX} y={labelY} text-anchor={side > 0 ? "start" : "end"}>
                  {label}
                </text>
              </svg>
            );
          })}
        </svg>
      </div>
      <p class="axis-name across">
        Cost per accepted role, by the helpers' own word{axis.isLogarithmic && " (logarithmic)"}
      </p>
      <figcaption class="quiet">
        Higher and further left is better. A bar shows where the true rate may lie, at 95%: the
        fewer the roles, the longer the bar.
        {rows.length > known.length &&
          ` Only in the table, for want of a cost: ${counted(rows.length - known.length, "row")}.`}
        {known.length > points.length &&
          ` Only the ${MOST_POINTS} with the most accepted roles are drawn.`}
      </figcaption>
    </figure>
  );
}
