import * as z from "zod";
import { RULE_LIMITS } from "../limits.ts";
import { listed, reason } from "../reasons.ts";
import type { Reason, RuleFault } from "../rule.ts";
import { foldName, replaceEach, trimSpace } from "../spelling.ts";
import { placeOf, type Records, textOf } from "./records.ts";

/** A column's name, as a rule gives it. */
export const columnNameSchema = z.string({ error: "expected a column's name" })
  .min(1, "a column's name cannot be empty")
  .max(RULE_LIMITS.nameChars, `a column's name has at most ${RULE_LIMITS.nameChars} characters`);

/** The column, or columns together, that identify a record. */
export const keySchema = z.union(
  [columnNameSchema, z.array(columnNameSchema).min(1).max(RULE_LIMITS.keyColumns)],
  { error: `expected a column's name, or a list of 1 to ${RULE_LIMITS.keyColumns} names` },
);

export type Key = z.infer<typeof keySchema>;

export function keyColumns(key: Key | undefined): readonly string[] {
  return typeof key === "string" ? [key] : key ?? [];
}

/** Whether a file's header could not tell the two names apart. */
export function sameColumn(a: string, b: string): boolean {
  return foldName(a) === foldName(b);
}

/** A fault for each column that `key` names twice. */
export function vetKey(key: Key | undefined): RuleFault[] {
  return keyColumns(key).flatMap((name, index, names) =>
    names.slice(0, index).some((earlier) => sameColumn(earlier, name))
      ? [{ path: ["key", index], message: `the key names ${listed([name])} twice; remove one` }]
      : []
  );
}

// No decoded file holds a raw NUL, but a JSON escape can, so a part's own are escaped.
const JOINER = "\0,";

/**
 * Each record's key, or `undefined` where a part of it is empty. Keys are text, never numbers:
 * `007` and `7` differ, while `7` in CSV, and `7` and `"7"` in JSON, are one key.
 */
export function keysOf(records: Records, key: Key): (string | undefined)[] {
  const columns = keyColumns(key).map((name) => records.column(name));
  return records.lines.map((_, index) => {
    let joined: string | undefined;
    for (const column of columns) {
      const part = replaceEach(trimSpace(textOf(column[index])), "\0", "\0.");
      if (part === "") return undefined;
      joined = joined === undefined ? part : joined + JOINER + part;
    }
    return joined;
  });
}

/** The values that make up a key from `keysOf`. */
export function keyParts(joined: string): string[] {
  return joined.split(JOINER).map((part) => replaceEach(part, "\0.", "\0"));
}

/** The key's name in a reason's `field`. */
export function keyField(key: Key): string {
  return keyColumns(key).join(", ");
}

export function emptyKeyReason(records: Records, index: number, key: Key): Reason {
  const place = placeOf(records, index, keyField(key));
  return reason({ ...place, expected: "a key", found: "" }, "the key is empty; fill it in");
}

/** Calls `report` for each record whose key an earlier one has. Gives each key's first record. */
export function indexKeys(
  keys: readonly (string | undefined)[],
  report?: (index: number, earlier: number) => void,
): Map<string, number> {
  const first = new Map<string, number>();
  keys.forEach((key, index) => {
    if (key === undefined) return;
    const earlier = first.get(key);
    if (earlier === undefined) first.set(key, index);
    else report?.(index, earlier);
  });
  return first;
}
