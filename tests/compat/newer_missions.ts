// Missions that the first release cannot read. A new feature adds its row here, and
// release_check.ts then holds the hall to keeping such a mission from released clients.
import { APP, filesIn, HELDOUT, MEND, RULE } from "../support/tap_project.ts";
import { ORDINARY, SKILL } from "./worlds.ts";

function oneRule(source, output, rule) {
  const writer = { skills: [SKILL], outputs: { [output]: [{ ...rule, source }] } };
  return { ...ORDINARY.mission, inputs: [source], roles: { writer } };
}

function tested(fields) {
  const outputs = { "fix.patch": [{ rule: "patch" }, { ...RULE, ...fields }] };
  return { ...ORDINARY.mission, inputs: ["app"], roles: { fixer: { skills: [SKILL], outputs } } };
}

/**
 * By name: the `mission`, whose roles want `SKILL`, any `files` that lie beside it, and the shell
 * command that does its work, `run`.
 */
export const NEWER_MISSIONS = {
  "with a waiver": {
    mission: { ...ORDINARY.mission, scan: { allow: [{ path: "docs/**", kinds: ["credential"] }] } },
    run: ORDINARY.run,
  },
  "with stacked patches": {
    mission: {
      ...ORDINARY.mission,
      inputs: ["app"],
      roles: {
        first: { skills: [SKILL], outputs: { "first.patch": [{ rule: "patch" }] } },
        second: {
          skills: [SKILL],
          after: ["first"],
          outputs: { "second.patch": [{ rule: "patch" }] },
        },
      },
    },
    files: { "app/list.txt": "one\n" },
    run: "echo more >> inputs/app/list.txt",
  },
  "with quotes from a diff": {
    mission: {
      ...ORDINARY.mission,
      inputs: ["change.diff"],
      roles: {
        reader: {
          skills: [SKILL],
          outputs: { "found.json": [{ rule: "quotes", source: "change.diff", field: "quote" }] },
        },
      },
    },
    files: { "change.diff": "--- /dev/null\n+++ b/f\n@@ -0,0 +1,2 @@\n+one\n+two\n" },
    run: `echo '[{"quote": "one two"}]' > outputs/found.json`,
  },
  "keeps a column": {
    mission: oneRule("in.csv", "out.csv", { rule: "covers", key: "id", keep: ["label"] }),
    files: { "in.csv": "id,label\n1,bug\n" },
    run: "cp inputs/in.csv outputs/out.csv",
  },
  "translates a locale file": {
    mission: oneRule("en.json", "de.json", { rule: "translation" }),
    files: { "en.json": '{"save": "Save"}' },
    run: `echo '{"save": "Speichern"}' > outputs/de.json`,
  },
  "with a link in a folder": {
    mission: { ...ORDINARY.mission, inputs: ["app"] },
    files: { "app/note.md": "hello\n", "app/current.md": { link: "note.md" } },
    run: "cat inputs/app/current.md > outputs/note.md",
  },
  "asks for signs of life": {
    mission: { ...ORDINARY.mission, time: { ...ORDINARY.mission.time, alive: "2m" } },
    run: ORDINARY.run,
  },
  "with a score": { mission: tested({ score: "echo 1" }), files: filesIn({ app: APP }), run: MEND },
  "with a tests rule and hidden tests": {
    mission: tested({ hidden: "heldout" }),
    files: filesIn({ app: APP, heldout: HELDOUT }),
    run: MEND,
  },
  "a task of a batch": {
    mission: { ...ORDINARY.mission, batch: { name: "chores", task: "note", index: 0, round: 1 } },
    run: ORDINARY.run,
  },
  "pinned to version 2": {
    mission: { ...ORDINARY.mission, rulesVersion: 2 },
    run: ORDINARY.run,
  },
};
