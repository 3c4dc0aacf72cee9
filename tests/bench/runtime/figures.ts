/** The value that `share` of `values` do not exceed. */
export function percentile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1];
}

export const median = (values) => percentile(values, 0.5);

export const rounded = (value, digits = 2) => Number(value.toFixed(digits));

export async function timeMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs `work(index, lane)` for each index below `count`, `lanes` at a time. */
export async function inLanes(count, lanes, work) {
  let next = 0;
  await Promise.all(Array.from({ length: lanes }, async (_, lane) => {
    while (next < count) await work(next++, lane);
  }));
}
