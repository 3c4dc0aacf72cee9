// A release after this one, so that the product need hold no feature that only a test uses. It is
// this checkout's source with one more rules version, which has one more recomputed rule.
import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "node:path";
import { RULES_VERSION } from "../../protocol/versions.ts";
import { ROOT, sourceFiles } from "../support/sources.ts";
import { HEAD } from "./builds.ts";
import { ORDINARY } from "./worlds.ts";

const NEXT = RULES_VERSION + 1;

const RULE = `
import * as z from "zod";
import { fail } from "./reasons.ts";
import { PASS } from "./rule.ts";

export const shoutSchema = z.strictObject({ rule: z.literal("shout") });
export const shout = {
  schema: shoutSchema,
  vet: async () => [],
  check: async (_rule, { name: file, bytes }) =>
    bytes.includes(0x21) ? PASS : fail("no_shout", { file }, "has no exclamation mark"),
};`;

const USES_RULE = `({ roles }) => roles.flatMap(({ outputs }) => outputs)
  .some(({ rules }) => rules.some(({ rule }) => rule === "shout"))`;

/** Each is a file, a pattern that it must match once, and what to put after the match. */
const EDITS = [
  ["protocol/versions.ts", /const RULES_VERSIONS = \[[^\]]*\d/, `, ${NEXT}`],
  ["protocol/versions.ts", /const FEATURES = \{/, `shouting: { version: ${NEXT}, summary: "" },`],
  ["protocol/mission/features.ts", /const IS_USED\b.* = \{/, `shouting: ${USES_RULE},`],
  [
    "protocol/limits.ts",
    /const MISSION_LIMITS:.* = \{/,
    `get ${NEXT}() { return this[${NEXT - 1}] },`,
  ],
  [
    "protocol/rules/kinds.ts",
    /const RULE_KINDS = \{/,
    'shout: { strength: "recomputed", by: "hall" },',
  ],
  ["protocol/rules/mod.ts", /from "zod";/, 'import { shout, shoutSchema } from "./shout.ts";'],
  ["protocol/rules/mod.ts", /const SCHEMAS = \{/, "shout: shoutSchema,"],
  [
    "protocol/rules/mod.ts",
    /const RECOMPUTED:.* = \{/,
    `${NEXT}: { ...VERSION_${NEXT - 1}, shout },`,
  ],
];

/** As a row of `NEWER_MISSIONS`: a mission that only the next release can read. */
export const NEXT_MISSION = structuredClone({ ...ORDINARY, run: "echo hello! > outputs/note.md" });
NEXT_MISSION.mission.roles.writer.outputs["note.md"].push({ rule: "shout" });

/** Makes that release in `root`, and gives it as a build. */
export async function buildNextRelease(root) {
  const beside = ["deno.json", "deno.lock", "package.json", "web", "fixtures/missions"];
  for (const path of [...sourceFiles(), ...beside]) {
    await cp(ROOT + path, join(root, path), { recursive: true });
  }
  await Deno.writeTextFile(join(root, "protocol/rules/shout.ts"), RULE);
  for (const [file, pattern, addition] of EDITS) {
    const text = await Deno.readTextFile(join(root, file));
    const matches = text.match(new RegExp(pattern, "g")) ?? [];
    assert.equal(matches.length, 1, `${file} must match ${pattern} once; mend next_release.ts`);
    await Deno.writeTextFile(join(root, file), text.replace(pattern, (match) => match + addition));
  }
  return { root, command: HEAD.command.map((word) => word.replace(ROOT, `${root}/`)) };
}
