import { keyText, type Write } from "./commits.ts";

/** The index entries that follow from some state. */
export type Projection = readonly Required<Pick<Write, "key" | "value">>[];

/** The fewest writes that turn one projection into another. */
export function changes(before: Projection, after: Projection): Write[] {
  const stale = new Map(before.map((entry) => [keyText(entry.key), entry]));
  const fresh = after.filter(({ key, value }) => {
    const old = stale.get(keyText(key));
    stale.delete(keyText(key));
    return !old || JSON.stringify(old.value) !== JSON.stringify(value);
  });
  return [...fresh, ...[...stale.values()].map(({ key }) => ({ key }))];
}
