import type { Problem } from "../../protocol/errors.ts";
import { groupBy } from "../../protocol/group_by.ts";
import { formatPath } from "../../protocol/parse.ts";
import type { Exposure } from "../../protocol/safety/refusal.ts";
import { prosePaths } from "./changes.ts";
import { type Draft, type Mapping, missionIn, purposeOf, topOf, valueAt } from "./draft.ts";
import { canWaive } from "./waive.ts";
import { lineOf, linesOf } from "./yaml_lines.ts";

/** What the page says about one place of a draft. */
export interface Message extends Problem {
  /** The line of the YAML that holds the place, if one does. */
  readonly line?: number;
  /** How it reads beside the YAML, where no field's label says what it is about. */
  readonly ofYaml?: string;
  /** A remark does not stand in the way of posting. */
  readonly isRemark?: boolean;
  /** The control that it offers. */
  readonly cure?: { readonly waive: Exposure } | { readonly use: string } | {
    readonly keep: string;
  };
}

const SHOWN_LINES = 3;

/** The checks speak to the author of a file. This is the same, said of the form's controls. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^(?:is missing; add it|has no value; fill it in|is empty; fill it in).*/, "Fill this in."],
  [/^expected a (?:column's|file's) name.*/, "Choose or name one."],
  [/^has no rule, .*/, "Nothing would check this file. Press Add a rule."],
  [/^must have 1 to (\d+) outputs/, "A role delivers 1 to $1 files. Press Add a file to deliver."],
  [
    /^(?:is empty; add a role|must have 1 to \d+ roles).*/,
    "Nobody has work to do. Press Add a role.",
  ],
  [/^this rule has no condition.*/, "This rule asks for nothing yet. Fill in one of its fields."],
  [
    /^no input or output is named (".*?");.*/,
    "No file is named $1. Choose one, or attach it under Files.",
  ],
  [
    /^(no rule uses ".*?"), and a command never.*/,
    "$1. Choose it in an Answers rule, or remove it.",
  ],
  [/^invalid input$/i, "Fill this in."],
  [/, without quotes| in quotes(?=, as sha256sum)/, ""],
  [
    /^there is no folder or git input to patch;.*/,
    "There is no folder to patch. Choose a file as the Target, or start from the example Fix a test.",
  ],
  [/ 1 role\(s\)/, " 1 role"],
  [/ role\(s\)/, " roles"],
  [/(?<=lower it, or )add roles/, "press Add a role"],
  [/Send less: split the work.*/, "Remove a file under Files."],
  [/ To try one, such as a copy.*/, ""],
  [/with `(rows|words): \{ min: N \}`/, "with a least number of $1"],
  [/A lower `maxUnchanged`/, "A lower Share left unchanged"],
  [/`(\w+)`/g, "“$1”"],
];

export function reworded(text: string): string {
  return REWORDINGS.reduce((text, [said, meant]) => text.replace(said, meant), text);
}

/** A fault's message as a sentence of its own, beside its field. */
export function sentenceOf(message: string): string {
  const text = reworded(message).replace(/^(?=(?:is|has|must|cannot|names|needs) )/, "this ");
  // A message may open with a file's name, whose letters must stay as they are.
  return text.replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase())
    .replace(/(?<![.?])$/, ".");
}

export function placeOfFile(name: string): string {
  return formatPath(["files", name]);
}

/** All that there is to say of a draft, given what its check found. */
export function messagesOf(
  draft: Draft,
  { faults = [], exposures = [] }: { faults?: readonly Problem[]; exposures?: readonly Exposure[] },
): Message[] {
  const mission = missionIn(draft.yaml);
  const lines = mission ? linesOf(draft.yaml) : new Map();
  return [
    ...faults.map(({ where, message }) => ({
      where,
      message: sentenceOf(message),
      ofYaml: /^(?:line \d|$)/.test(where) ? undefined : `${where}: ${message}`,
    })),
    ...hitMessages(exposures),
    ...mission ? surprisesIn(draft, mission) : [],
  ].map((message) => ({ ...message, line: lineOf(message.where, lines) }));
}

/** One message for each kind of hit in each file or field. None repeats what was found. */
function hitMessages(exposures: readonly Exposure[]): Message[] {
  const groups = groupBy(exposures, ({ kind, place }) => `${kind} ${place}`);
  return [...groups.values()].map((hits) => {
    const hit = hits[0]!;
    const lines = [...new Set(hits.map(({ line }) => line))];
    const at = `${lines.length > 1 ? "lines" : "line"} ${lines.slice(0, SHOWN_LINES).join(", ")}` +
      (lines.length > SHOWN_LINES ? " and more" : "");
    const holds = `${hit.what}, on ${at}`;
    return {
      where: hit.inFile ? placeOfFile(hit.place.split("/")[0]!) : hit.place,
      message: `${hit.inFile ? hit.place : "This"} holds ${holds}. Others could read that. ` +
        hit.fix + (hit.inFile ? " Then attach the file again." : ""),
      cure: canWaive(hit) ? { waive: hit } : undefined,
    };
  });
}

/** What would come as a surprise: a file that goes nowhere, or the example's data or words. */
function surprisesIn({ files, example }: Draft, mission: Mapping): Message[] {
  const inFiles = [...groupBy(files, topOf)].flatMap(([name, inside]): Message[] => {
    const where = placeOfFile(name);
    if (!purposeOf(mission, name)) {
      const message = "Nothing in the mission uses this file, so no helper would get it. " +
        "Make it an input, or remove it.";
      return [{ where, message, cure: { use: name } }];
    }
    if (!inside.some((file) => file.example === "leftover")) return [];
    const message =
      "This is still the example's data, not yours. Replace it, remove it or keep it.";
    return [{ where, message, cure: { keep: name } }];
  });
  if (files.every((file) => file.example)) return inFiles;
  const original = missionIn(example.yaml);
  const unchanged = prosePaths({ mission }).filter((path) =>
    valueAt(mission, path) !== undefined && valueAt(mission, path) === valueAt(original, path)
  );
  return inFiles.concat(unchanged.map((path) => ({
    where: formatPath(path),
    message: "These are still the example's words. Do they fit your files?",
    ofYaml: `${formatPath(path)} still has the example's words. Do they fit your files?`,
    isRemark: true,
  })));
}
