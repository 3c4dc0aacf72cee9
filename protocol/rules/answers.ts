import * as z from "zod";
import { suggest } from "../text/suggest.ts";
import { type Unreadable, unreadable } from "./file_text.ts";
import { fail, pending, quoted } from "./reasons.ts";
import { reachesShare } from "./records/decimal.ts";
import {
  columnNameSchema,
  emptyKeyReason,
  indexKeys,
  keyColumns,
  keyField,
  keySchema,
  keysOf,
  sameColumn,
  vetKey,
} from "./records/keys.ts";
import { readRecords } from "./records/read.ts";
import { placeOf, type Records, textOf } from "./records/records.ts";
import { spells } from "./records/value_types.ts";
import { type Output, PASS, type RecomputedRule } from "./rule.ts";
import { materialNameSchema } from "./source.ts";
import { collapseSpace, foldCase, trimSpace } from "./spelling.ts";

const SHARE = "expected a share from 0 to 1, such as 0.9 for 90%";

export const answersSchema = z.strictObject({
  rule: z.literal("answers"),
  sealed: materialNameSchema
    .describe("The file of right answers, which stays hidden until the mission closes."),
  key: keySchema.describe("The column, or columns together, that identify a record in both files."),
  field: columnNameSchema.describe("The column that holds the answer in both files."),
  min: z.number({ error: SHARE }).min(0, SHARE).max(1, SHARE).optional()
    .describe("The share of the sample that must match, from 0 to 1. By default, all of it."),
}).describe("The output agrees with a hidden sample. The only feedback is pass or fail.");

export type AnswersRule = z.infer<typeof answersSchema>;

/**
 * Passes when enough of a hidden sample matches. The result tells one bit about the sample: every
 * failure has one code, and its reason is made from the rule and the output alone.
 */
export const answers: RecomputedRule<AnswersRule> = {
  schema: answersSchema,

  async vet(rule, _outputName, materials) {
    const faults = vetKey(rule.key);
    if (keyColumns(rule.key).some((part) => sameColumn(part, rule.field))) {
      faults.push({
        path: ["field"],
        message: "this column is in the key; name the answer's column",
      });
    }
    const material = materials.get(rule.sealed);
    if (material?.kind !== "sealed") {
      const sealed = [...materials].filter(([, { kind }]) => kind === "sealed").map(([name]) =>
        name
      );
      const message = material === undefined
        ? `no sealed sample is named ${quoted(rule.sealed)}; ${suggest(rule.sealed, sealed)}`
        : `helpers can read ${
          quoted(rule.sealed)
        }; keep the sample in a file that is not an input or output`;
      return [...faults, { path: ["sealed"], message }];
    }
    const bytes = await material.read();
    if (faults.length > 0 || bytes === undefined) return faults;
    const sample = readSample(rule, bytes);
    return sample.ok ? [] : [{ path: ["sealed"], message: sample.reason.message }];
  },

  async check(rule, output, materials) {
    const material = materials.get(rule.sealed);
    const bytes = material?.kind === "sealed" ? await material.read() : undefined;
    const given = readAnswers(rule, output);
    const file = output.name;
    if (bytes === undefined) {
      const hidden = pending(
        "sample_hidden",
        { file },
        "only the hall can compare this with the hidden sample",
      );
      // A fault of form is certain to fail, and a dry run is the time to hear of it.
      return given.ok ? hidden : { ...hidden, reasons: [...hidden.reasons, given.reason] };
    }
    if (!given.ok) return { status: "fail", code: "answers_differ", reasons: [given.reason] };
    const sample = readSample(rule, bytes);
    if (!sample.ok) {
      return pending("unreadable_sample", { file }, "the hidden sample cannot be read");
    }
    let matches = 0;
    for (const [key, index] of sample.rows) {
      const row = given.rows.get(key);
      if (row !== undefined && given.values[row] === sample.values[index]) matches++;
    }
    if (reachesShare(matches, sample.rows.size, rule.min ?? 1)) return PASS;
    const problem =
      "too few answers match the hidden sample; answer every record, and spell each answer as the brief does";
    return fail("answers_differ", { file, field: rule.field }, problem);
  },
};

interface Answers {
  readonly ok: true;
  readonly records: Records;
  /** The index of each key's record. */
  readonly rows: ReadonlyMap<string, number>;
  readonly values: readonly string[];
}

/** One answer for each key. Two would let an output hedge, so a repeated key is a fault. */
function readAnswers(rule: AnswersRule, file: Output): Answers | Unreadable {
  const reading = readRecords(file, { required: [...keyColumns(rule.key), rule.field] });
  if (!reading.ok) return reading;
  const { records } = reading;
  const keys = keysOf(records, rule.key);
  const keyless = keys.indexOf(undefined);
  if (keyless !== -1) {
    return { ok: false, code: "missing_value", reason: emptyKeyReason(records, keyless, rule.key) };
  }
  let repeated: Unreadable | undefined;
  const rows = indexKeys(keys, (index, earlier) => {
    repeated ??= unreadable(
      "duplicate_key",
      placeOf(records, index, keyField(rule.key)),
      `line ${records.lines[earlier]} has the same key; give each key one answer`,
    );
  });
  const values = records.column(rule.field).map((cell) => {
    const value = trimSpace(collapseSpace(textOf(cell)));
    // A spreadsheet saves true as TRUE.
    return spells("boolean", value) ? foldCase(value) : value;
  });
  return repeated ?? { ok: true, records, rows, values };
}

function readSample(rule: AnswersRule, bytes: Uint8Array): Answers | Unreadable {
  const sample = readAnswers(rule, { name: rule.sealed, bytes });
  if (!sample.ok) return sample;
  if (sample.rows.size === 0) {
    return unreadable("row_count", { file: rule.sealed }, "the sample has no records; add some");
  }
  const blank = sample.values.indexOf("");
  if (blank === -1) return sample;
  const place = placeOf(sample.records, blank, rule.field);
  return unreadable(
    "missing_value",
    place,
    "the answer is empty; fill it in, or remove the record",
  );
}
