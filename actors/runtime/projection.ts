import { keyText, type Write } from "./commits.ts";

/** The index entries that follow from some state. */
export type Projection = readonly Required<Pick<Write, "key" | "value">>[];

/** The fewest writes that turn one projection into another. */
export function changes(before: Projection, after: Projection): Write[] {
  const stale = new Map(before.map((entry) => [keyText(entry.key), entry]));
  const fresh = after.filter(({ key, value }) => {
    const name = keyText(key);
    const old = stale.get(name);
    stale.delete(name);
    return !old || !isSame(old.value, value);
  });
  return [...fresh, ...[...stale.values()].map(({ key }) => ({ key }))];
}

/** Whether two JSON values are equal. Most that differ do so early, and many share their parts. */
function isSame(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  const keys = Object.keys(a) as (keyof object)[];
  return keys.length === Object.keys(b).length &&
    keys.every((key) => key in b && isSame(a[key], b[key]));
}
