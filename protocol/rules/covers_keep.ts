import { type Findings, listed, quoted, reason } from "./reasons.ts";
import { type Key, keyColumns, keyParts, sameColumn } from "./records/keys.ts";
import { placeOf, type Records, textOf } from "./records/records.ts";
import { dateOrderOf, likelyChange, valueOf } from "./records/same_value.ts";
import type { RuleFault } from "./rule.ts";
import { trimSpace } from "./spelling.ts";

/** A file's records, and the key of each. */
export interface Keyed {
  readonly records: Records;
  readonly keys: readonly (string | undefined)[];
}

/** A fault for each column of `keep` that is named twice, or is part of the key. */
export function vetKeep(keep: readonly string[], key: Key): RuleFault[] {
  return keep.flatMap((name, index) => {
    const isAmong = (names: readonly string[]): boolean =>
      names.some((other) => sameColumn(other, name));
    const problem = isAmong(keyColumns(key))
      ? "is in the key, which is always kept"
      : isAmong(keep.slice(0, index)) && "is named twice";
    const message = `${quoted(name)} ${problem}; remove it here`;
    return problem ? [{ path: ["keep", index], message }] : [];
  });
}

/**
 * Reports each value of `keep` that the output has changed. Every record with a key of the source
 * must equal one of the source's records of that key, so a right copy does not excuse a wrong one.
 * Other records are left alone: they may come from another source.
 */
export function findChanges(
  keep: readonly string[],
  source: Keyed & { readonly first: ReadonlyMap<string, number> },
  output: Keyed,
  findings: Pick<Findings<"changed_value">, "add">,
): void {
  const orders = keep.map((name) => {
    const both = [source, output].map(({ records }) => dateOrderOf(records.column(name)));
    // Where one file leaves the order open, dates that both write alike must still be equal.
    return both.includes("unclear") ? both.fill("unclear") : both;
  });
  const [before, after] = [source, output].map(({ records }, side) => {
    const columns = keep.map((name) => records.column(name));
    return (index: number): string[] =>
      columns.map((column, at) => valueOf(column[index], orders[at]![side]!));
  }) as [(index: number) => string[], (index: number) => string[]];
  // These are remembered, so that a key which either file repeats costs no more than any other.
  const repeats = new Set<string>();
  source.keys.forEach((key, index) => {
    if (source.first.get(key!) !== index) repeats.add(JSON.stringify([key, before(index)]));
  });
  const compared = new Set<number>();
  const again = new Map<number, string[]>();

  output.keys.forEach((key, index) => {
    const origin = key === undefined ? undefined : source.first.get(key);
    if (origin === undefined) return;
    const values = after(index);
    if (repeats.size > 0 && repeats.has(JSON.stringify([key, values]))) return;
    const wanted = again.get(origin) ?? before(origin);
    if (compared.has(origin)) again.set(origin, wanted);
    compared.add(origin);
    keep.forEach((name, column) => {
      if (values[column] === wanted[column]) return;
      findings.add("changed_value", () => {
        const expected = trimSpace(textOf(source.records.column(name)[origin]));
        const found = trimSpace(textOf(output.records.column(name)[index]));
        const { file, lines } = source.records;
        return reason(
          { ...placeOf(output.records, index, name), expected, found },
          `expected ${quoted(expected)}, which the key ${listed(keyParts(key!))} has on line ` +
            `${lines[origin]} of ${quoted(file)}, found ${quoted(found)}; ` +
            (likelyChange(expected, found) ?? "keep the source's value"),
        );
      });
    });
  });
}
