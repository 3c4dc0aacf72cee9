import { LIMITS } from "../../protocol/limits.ts";
import { FileName } from "../../protocol/mission/names.ts";
import { formatSize } from "../measures.tsx";
import { addInput, followFile, freeName, renameOutput, unlist } from "./changes.ts";
import {
  attachedAs,
  type Attachment,
  type Draft,
  fileNames,
  listAt,
  type Mapping,
  missionIn,
  outputNames,
  outputPaths,
  purposeOf,
  rulesOf,
  topOf,
  valueAt,
} from "./draft.ts";
import { fitRules } from "./fit_rules.ts";
import { MissionEditor } from "./mission_editor.ts";
import { proposeTable } from "./propose.ts";

/** What attaching did, or why it did not, in the words that the page shows. */
export interface AttachOutcome {
  readonly tone: "good" | "note" | "bad";
  readonly text: string;
}

export interface Attached extends Pick<Draft, "yaml" | "files"> {
  readonly outcomes: readonly AttachOutcome[];
}

/** A file that the person chose. It has no content if it was too large to read. */
export interface Chosen {
  readonly name: string;
  readonly content?: Uint8Array<ArrayBuffer>;
}

const WORKBOOK = /\.(?:xls[xmb]?|ods|numbers)$/i;

/**
 * Adds a person's files to a draft whose YAML can be read. Each takes the place of `replacing`, or
 * of the file with its name, or of an input that is still the example's. Otherwise it is a new input.
 */
export function attach(draft: Draft, chosen: readonly Chosen[], replacing?: string): Attached {
  const editor = new MissionEditor(draft.yaml);
  const outcomes: AttachOutcome[] = [];
  // Even if every file is refused, the person has shown that they do not mean the example's data.
  let files = draft.files.map((file): Attachment =>
    file.example === "offered" ? { ...file, example: "leftover" } : file
  );
  const namesakes = chosen.filter(({ name }) => files.some(({ path }) => path === name));
  let folder: string | undefined;
  for (const { name, content } of new Set([...namesakes, ...chosen])) {
    const old = folder ?? replacing ?? placeFor(name, files, editor.mission);
    const replaced = files.find(({ path }) => path === old);
    const file = content && { path: name, content };
    const isFolder = files.some(({ path }) => path.startsWith(`${old}/`));
    const table = file && old && !isFolder && readsAsTable(editor.mission, old)
      ? proposeTable({ name, bytes: content })
      : undefined;
    const fault = faultOf({ name, content }, table, old, files);
    if (!file || fault) {
      outcomes.push({ tone: "bad", text: `${name} was not attached. ${fault}` });
      continue;
    }
    const said: string[] = [];
    if (old === undefined) {
      if (!purposeOf(editor.mission, name)) addInput(editor, name);
      files = [...files, file];
      said.push(`${name} is attached.`);
    } else if (isFolder) {
      const path = `${old}/${name}`;
      const stays = (other: Attachment): boolean =>
        other.path !== path && (topOf(other) !== old || !other.example);
      files = [...files.filter(stays), { ...file, path }];
      said.push(`${name} is in the folder ${old}, which now holds only your files.`);
      folder = old;
    } else {
      files = replaced ? files.map((other) => other === replaced ? file : other) : [...files, file];
      said.push(`${name} replaces ${replaced?.example ? "the example's" : "the earlier"} ${old}.`);
      generalise(editor, draft, old);
      takePlace(editor, old, name);
      if (!purposeOf(editor.mission, name)) addInput(editor, name);
      if (table?.ok) said.push(...fitRules(editor, name, table, replaced));
      replacing = undefined;
    }
    outcomes.push({ tone: "good", text: said.join(" ") });
    for (const text of table?.ok ? table.doubts : []) outcomes.push({ tone: "note", text });
  }
  return { yaml: editor.yaml, files, outcomes };
}

/** Takes a file, or a folder, out of a draft and off its lists. */
export function detach({ yaml, files }: Draft, path: string): Pick<Draft, "yaml" | "files"> {
  const rest = files.filter((file) => file.path !== path && topOf(file) !== path);
  const top = path.split("/")[0]!;
  if (rest.some((file) => topOf(file) === top)) return { yaml, files: rest };
  const editor = new MissionEditor(yaml);
  unlist(editor, "inputs", top);
  unlist(editor, "sealed", top);
  return { yaml: editor.yaml, files: rest };
}

/** The attached file or folder that a new file is likely to be meant for. */
function placeFor(
  name: string,
  files: readonly Attachment[],
  mission: Mapping,
): string | undefined {
  if (files.some(({ path }) => path === name)) return name;
  if (purposeOf(mission, name)) return undefined;
  const inputs = files.filter((file) => purposeOf(mission, topOf(file)) === "input");
  const place = inputs.find(({ example }) => example === "leftover") ??
    inputs.find(({ path }) => path.includes("/"));
  if (place) return topOf(place);
  // A rule may still name a file that the person removed, to make room for their own.
  const known = fileNames(mission);
  return rulesOf(mission).map(({ rule }) => rule.source)
    .find((source): source is string => typeof source === "string" && !known.includes(source));
}

function faultOf(
  { name, content }: Chosen,
  table: ReturnType<typeof proposeTable> | undefined,
  old: string | undefined,
  files: readonly Attachment[],
): string | undefined {
  if (!content) return `It is over ${formatSize(LIMITS.fileBytes)}. Split it, and attach a part.`;
  if (!FileName.safeParse(name).success) return "Give it a shorter, plainer name.";
  if (old === undefined && new Set(files.map(topOf)).size >= LIMITS.inputs) {
    return `A mission has at most ${LIMITS.inputs} files. Remove one first.`;
  }
  if (name !== old && files.some(({ path }) => path === name)) {
    return "A file of that name is attached already. Remove that one first.";
  }
  if (!table) return undefined;
  if (table.ok) {
    return table.rows === 0 ? "It has no rows below its header. Attach one that has." : undefined;
  }
  if (table.code === "not_text" && WORKBOOK.test(name)) {
    return "It is a workbook, and rules read only text. In your spreadsheet choose Save As, or " +
      "Download, then CSV, and attach that file.";
  }
  return `It cannot be read as a table. ${table.reason.message}. Then attach it again.`;
}

function readsAsTable(mission: Mapping, name: string): boolean {
  return rulesOf(mission).some(({ rule }) =>
    rule.rule === "covers" ? rule.source === name : attachedAs(rule.sealed) === name
  );
}

/** Rewords what the person left of the example's prose, which was about the example's data. */
function generalise(editor: MissionEditor, { example }: Draft, old: string): void {
  const original = missionIn(example.yaml);
  if (attachedAs(listAt(original, ["inputs"])[0]) !== old) return;
  for (const [path, text] of example.general) {
    if (valueAt(editor.mission, path) !== valueAt(original, path)) continue;
    editor.set(path, text.replace("{file}", old));
  }
}

function takePlace(editor: MissionEditor, old: string, name: string): void {
  const clash = outputPaths(editor.mission).find((path) => path.at(-1) === name);
  if (clash) renameOutput(editor, clash, freeName(name, outputNames(editor.mission)));
  for (const list of ["inputs", "sealed"]) {
    const sources = listAt(editor.mission, [list]);
    if (!sources.some((source) => attachedAs(source) === old)) continue;
    // What was declared public in the old file is not known to be so in the new one.
    editor.set([list], sources.map((source) => attachedAs(source) === old ? name : source));
  }
  if (old !== name) followFile(editor, old, name);
}
