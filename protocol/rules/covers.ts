import * as z from "zod";
import { findChanges, type Keyed, vetKeep } from "./covers_keep.ts";
import { failUnreadable, type Unreadable } from "./file_text.ts";
import { RULE_LIMITS } from "./limits.ts";
import { clip, Findings, listed, quoted, reason } from "./reasons.ts";
import {
  columnNameSchema,
  emptyKeyReason,
  indexKeys,
  keyColumns,
  keyField,
  keyParts,
  keySchema,
  keysOf,
  vetKey,
} from "./records/keys.ts";
import { readRecords } from "./records/read.ts";
import { placeOf, type Wanted } from "./records/records.ts";
import type { RecomputedRule } from "./rule.ts";
import { awaitSource, failSource, materialNameSchema, vetSource } from "./source.ts";
import { foldCase } from "./spelling.ts";

export const coversSchema = z.strictObject({
  rule: z.literal("covers"),
  source: materialNameSchema.describe("The input, or other output, whose keys must all appear."),
  key: keySchema.describe("The column, or columns together, that identify a record in both files."),
  exact: z.boolean().optional().describe("Whether a key that the source lacks is a fault."),
  keep: z.array(columnNameSchema, { error: "expected a list of columns, such as [label]" })
    .min(1, "name at least one column, or leave this out").max(RULE_LIMITS.columns).optional()
    .describe("Columns whose values must equal the source's, record by record."),
}).describe("Every key of the source is in the output.");

export type CoversRule = z.infer<typeof coversSchema>;

/**
 * Passes when every key of the source is in the output, with the values of `keep` unchanged, and
 * with `exact`, no other is. Only missions of rules version 2 have `keep`.
 */
export const covers: RecomputedRule<CoversRule> = {
  schema: coversSchema,

  async vet(rule, outputName, materials) {
    const faults = [
      ...vetSource(rule.source, outputName, materials, ["file", "awaited"]),
      ...vetKey(rule.key),
      ...vetKeep(rule.keep ?? [], rule.key),
    ];
    const material = materials.get(rule.source);
    if (faults.length > 0 || material?.kind !== "file") return faults;
    const source = readSource(rule, await material.read());
    if (source.ok) return [];
    const hasKey = rule.keep && readSource({ ...rule, keep: [] }, await material.read()).ok;
    const path = [source.code !== "missing_column" ? "source" : hasKey ? "keep" : "key"];
    return [{ path, message: source.reason.message }];
  },

  async check(rule, output, materials) {
    const reading = readRecords(output, columnsOf(rule));
    if (!reading.ok) return failUnreadable(reading);
    const material = materials.get(rule.source);
    if (material?.kind !== "file") return awaitSource(rule.source, materials);
    const source = readSource(rule, await material.read());
    if (!source.ok) return failSource(source.reason);

    const { records } = reading;
    const field = keyField(rule.key);
    const keys = keysOf(records, rule.key);
    const delivered = indexKeys(keys);
    const findings = new Findings(["missing_key", "extra_key", "changed_value"]);
    let respelled: Map<string, string> | undefined;
    for (const [key, index] of source.keys) {
      if (delivered.has(key)) continue;
      findings.add("missing_key", () => {
        respelled ??= strangers(delivered.keys(), source.keys);
        const near = respelled.get(loosely(key));
        return reason(
          { file: output.name, field, expected: keyParts(key).join(", ") },
          `no record has the key ${listed(keyParts(key))}, which is on line ${
            source.lines[index]
          } of ${quoted(rule.source)}; ` +
            (near === undefined ? "add it" : respelling(key, near)),
        );
      });
    }
    if (rule.keep && source.keyed) {
      findChanges(rule.keep, { ...source.keyed, first: source.keys }, { records, keys }, findings);
    }
    if (!rule.exact) return findings.result();
    keys.forEach((key, index) => {
      if (key !== undefined && source.keys.has(key)) return;
      findings.add(
        "extra_key",
        () =>
          key === undefined ? emptyKeyReason(records, index, rule.key) : reason(
            { ...placeOf(records, index, field), found: keyParts(key).join(", ") },
            `the key ${listed(keyParts(key))} is not in ${quoted(rule.source)}; remove the record`,
          ),
      );
    });
    return findings.result();
  },
};

interface Source {
  readonly ok: true;
  /** Each key's first record. */
  readonly keys: ReadonlyMap<string, number>;
  readonly lines: readonly number[];
  /** Absent for an empty file. */
  readonly keyed?: Keyed;
}

function columnsOf({ key, keep = [] }: CoversRule): Wanted {
  return { required: [...keyColumns(key), ...keep] };
}

function readSource(rule: CoversRule, bytes: Uint8Array): Source | Unreadable {
  const reading = readRecords({ name: rule.source, bytes }, columnsOf(rule));
  if (!reading.ok) {
    return reading.code === "empty_file" ? { ok: true, keys: new Map(), lines: [] } : reading;
  }
  const { records } = reading;
  const keys = keysOf(records, rule.key);
  // Skipping a record with no key would let an output drop it unnoticed.
  const keyless = keys.indexOf(undefined);
  if (keyless === -1) {
    return { ok: true, keys: indexKeys(keys), lines: records.lines, keyed: { records, keys } };
  }
  return { ok: false, code: "missing_value", reason: emptyKeyReason(records, keyless, rule.key) };
}

/** The output's keys that the source lacks, by their loose spelling. */
function strangers(delivered: Iterable<string>, known: Source["keys"]): Map<string, string> {
  return new Map([...delivered].filter((key) => !known.has(key)).map((key) => [loosely(key), key]));
}

function respelling(key: string, near: string): string {
  const other = listed(keyParts(near));
  if (key.normalize() !== near.normalize()) {
    return `${other} is another key, so keep the source's spelling`;
  }
  const [form, wanted] = near === near.normalize()
    ? ["composed (NFC)", "decomposed (NFD)"]
    : ["decomposed (NFD)", "composed (NFC)"];
  return `${other} looks the same, but its Unicode is ${form}; save it ${wanted}, as the source is`;
}

/** A key without what a spreadsheet or a data frame tends to change. It serves only for hints. */
function loosely(key: string): string {
  return foldCase(clip(clip(key, 1000).normalize())).replace(/^0+|\.0$/g, "");
}
