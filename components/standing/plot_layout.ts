// The plot is as wide as its page and its text keeps its size, so a place across it is a share of
// the width, and a place down it is in pixels.

export const HEIGHT_PX = 280;
/** The plot's width on a phone. Labels that are apart there are apart everywhere. */
const NARROWEST_PX = 240;
const CHAR_PX = 7.5;
const LINE_PX = 17;
export const LABEL_GAP_PX = 14;
/** Costs that differ by more than this factor get a logarithmic axis. */
const LINEAR_SPREAD = 30;

export interface CostAxis {
  readonly isLogarithmic: boolean;
  readonly ticks: readonly number[];
  /** From 0 at the left to 1 at the right. */
  shareOf(usd: number): number;
}

/** An axis with at most five round ticks, which spans `costs`. */
export function costAxisOf(costs: readonly number[]): CostAxis {
  const [least, most] = [Math.min(...costs), Math.max(...costs)];
  if (least > 0 && most / least > LINEAR_SPREAD) {
    const first = Math.floor(Math.log10(least));
    const span = Math.ceil(Math.log10(most)) - first;
    const stride = Math.ceil(span / 3);
    const steps = Math.ceil(span / stride);
    return {
      isLogarithmic: true,
      ticks: Array.from({ length: steps + 1 }, (_, at) => Number(`1e${first + at * stride}`)),
      shareOf: (usd) => (Math.log10(usd) - first) / (steps * stride),
    };
  }
  const end = Math.max(most, 0.001);
  const unit = 10 ** Math.floor(Math.log10(end / 4));
  const step = unit * [1, 2, 5, 10].find((times) => 4 * times * unit >= end)!;
  const steps = Math.ceil(end / step);
  return {
    isLogarithmic: false,
    ticks: Array.from({ length: steps + 1 }, (_, at) => Number((at * step).toPrecision(3))),
    shareOf: (usd) => usd / (steps * step),
  };
}

export function heightOf(rate: number): number {
  return Math.round((1 - rate) * HEIGHT_PX);
}

/** Wilson's 95% interval: where the true rate may lie, given `rate` in `trials`. */
export function likelyRates(rate: number, trials: number): [low: number, high: number] {
  const spread = 1.96 ** 2 / trials;
  const middle = (rate + spread / 2) / (1 + spread);
  const half = Math.sqrt(spread * rate * (1 - rate) + spread ** 2 / 4) / (1 + spread);
  return [Math.max(0, middle - half), Math.min(1, middle + half)];
}

export interface Mark {
  readonly share: number;
  readonly y: number;
  readonly label: string;
}

export interface LabelPlace {
  /** 1 for the right of its mark, and -1 for the left. */
  readonly side: 1 | -1;
  readonly y: number;
}

/** For each mark, the nearest line on which its label covers no mark and no earlier label. */
export function placeLabels(marks: readonly Mark[]): LabelPlace[] {
  const taken = marks.map(({ share, y }) => {
    const x = share * NARROWEST_PX;
    return { left: x - 6, right: x + 6, y };
  });
  const lines = Array.from({ length: HEIGHT_PX + 1 }, (_, y) => y);
  return marks.map(({ share, y: wanted, label }) => {
    const side = share > 0.5 ? -1 : 1;
    const near = share * NARROWEST_PX + side * LABEL_GAP_PX;
    const far = near + side * label.length * CHAR_PX;
    const [left, right] = [Math.min(near, far), Math.max(near, far)];
    const inTheWay = taken.filter((box) => box.left < right && left < box.right);
    const y = lines.toSorted((a, b) => Math.abs(a - wanted) - Math.abs(b - wanted))
      .find((line) => inTheWay.every((box) => Math.abs(box.y - line) >= LINE_PX)) ?? wanted;
    taken.push({ left, right, y });
    return { side, y };
  });
}
