import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { findingsOf } from "./verdict_case.ts";

const FOLDER = new URL("../../fixtures/release_1/verdicts/", import.meta.url);

const READER_CODES = `not_text empty_file wrong_format ambiguous_header missing_column
  duplicate_column repeated_header ragged_row bad_quoting bad_json not_records too_deep too_large`;

/** Each recomputed rule of the release, and every code that it can give besides `ok`. */
const RELEASED_CODES = {
  schema: `schema_violation bad_json duplicate_key empty_file not_text too_deep too_large
    too_costly`,
  table: `${READER_CODES} too_costly row_count missing_value wrong_type not_in_enum out_of_range
    pattern_mismatch duplicate_key`,
  covers: `${READER_CODES} unreadable_source missing_key extra_key source_awaited`,
  quotes: `${READER_CODES} unreadable_source missing_value wrong_type unknown_file quote_not_found
    source_awaited`,
  text: `not_text too_large too_costly missing_phrase forbidden_phrase pattern_mismatch
    missing_heading word_count`,
  patch: `path_denied path_not_allowed too_many_lines does_not_apply empty_patch unsafe_path
    link_or_submodule binary_patch malformed_patch patch_too_large target_awaited`,
  answers: "answers_differ sample_hidden unreadable_sample",
  digest: "digest_mismatch",
};

async function casesOf(rule) {
  const text = await Deno.readTextFile(new URL(`${rule}.jsonl`, FOLDER));
  return text.trimEnd().split("\n").map((line) => JSON.parse(line));
}

for (const [rule, codes] of Object.entries(RELEASED_CODES)) {
  Deno.test(`${rule} gives a mission of rules version 1 every released verdict`, async () => {
    const changes = [];
    for (const [index, { refused, verdict, ...given }] of (await casesOf(rule)).entries()) {
      const released = verdict ? { refused, verdict } : { refused };
      const found = await findingsOf(given).catch((error) => ({ threw: String(error) }));
      if (isDeepStrictEqual(found, released)) continue;
      const place = `${rule}.jsonl:${index + 1}${given.about ? ` (${given.about})` : ""}`;
      changes.push(`${place}: was ${JSON.stringify(released)}, is ${JSON.stringify(found)}`);
    }
    assert.ok(changes.length === 0, `${changes.length} changed:\n${changes.join("\n")}`);
  });

  Deno.test(`the released verdicts of ${rule} hold each of its codes`, async () => {
    const held = (await casesOf(rule)).flatMap(({ verdict }) => verdict?.code ?? []);
    assert.deepEqual(new Set(held), new Set(["ok", ...codes.split(/\s+/)]));
  });
}
