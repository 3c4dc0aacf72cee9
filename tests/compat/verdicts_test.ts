import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { findingsOf } from "./verdict_case.ts";

const READER_CODES = `not_text empty_file wrong_format ambiguous_header missing_column
  duplicate_column repeated_header ragged_row bad_quoting bad_json not_records too_deep too_large`;

/** Each recomputed rule of version 1, and every code that it can give besides `ok`. */
const VERSION_1_CODES = {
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

/** The rules that version 2 added or changed, and the codes that their frozen cases give. */
const VERSION_2_CODES = {
  covers: "changed_value missing_column",
  patch: `path_denied path_not_allowed unsafe_link does_not_apply malformed_patch
    link_or_submodule not_git_form patch_too_large binary_patch target_awaited
    unsafe_path empty_patch too_many_lines`,
  quotes: `quote_not_found empty_file missing_value wrong_type missing_column unknown_file
    source_awaited not_text wrong_format ambiguous_header duplicate_column
    repeated_header ragged_row bad_quoting bad_json not_records too_deep too_large
    unreadable_source`,
  translation: `missing_key extra_key wrong_type empty_value placeholder_differs bad_message
    wrong_locale bad_yaml untranslated not_utf8 empty_file wrong_format bad_json
    duplicate_key too_deep too_large source_awaited`,
};

for (const [version, codesByRule] of [[1, VERSION_1_CODES], [2, VERSION_2_CODES]]) {
  for (const [rule, codes] of Object.entries(codesByRule)) testVerdicts(version, rule, codes);
}

async function casesOf(version, rule) {
  const path = `../../fixtures/release_${version}/verdicts/${rule}.jsonl`;
  const text = await Deno.readTextFile(new URL(path, import.meta.url));
  return text.trimEnd().split("\n").map((line) => JSON.parse(line));
}

function testVerdicts(version, rule, codes) {
  Deno.test(`${rule} gives a mission of rules version ${version} every released verdict`, async () => {
    const changes = [];
    for (
      const [index, { refused, verdict, ...given }] of (await casesOf(version, rule)).entries()
    ) {
      const released = verdict ? { refused, verdict } : { refused };
      const found = await findingsOf(given, version).catch((error) => ({ threw: String(error) }));
      if (isDeepStrictEqual(found, released)) continue;
      const place = `${rule}.jsonl:${index + 1}${given.about ? ` (${given.about})` : ""}`;
      changes.push(`${place}: was ${JSON.stringify(released)}, is ${JSON.stringify(found)}`);
    }
    assert.ok(changes.length === 0, `${changes.length} changed:\n${changes.join("\n")}`);
  });

  Deno.test(`release ${version}'s verdicts of ${rule} hold each of its codes`, async () => {
    const held = (await casesOf(version, rule)).flatMap(({ verdict }) => verdict?.code ?? []);
    assert.deepEqual(new Set(held), new Set(["ok", ...codes.split(/\s+/)]));
  });
}
