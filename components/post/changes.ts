import { sameJson } from "../../protocol/trust/canonical.ts";
import { attachedAs, keysAt, listAt, type Path, rulesOf, valueAt } from "./draft.ts";
import type { MissionEditor } from "./mission_editor.ts";

// Changes to one place of a mission that other places must follow.

/** The fields of rules that name a file. */
const FILE_FIELDS = ["source", "sealed", "target", "schema"];

/** Sets a list, or removes it once it is empty. */
export function setList(editor: MissionEditor, path: Path, items: readonly unknown[]): void {
  editor.set(path, items.length > 0 ? items : undefined);
}

/** The title, the goal and each brief. */
export function prosePaths(editor: Pick<MissionEditor, "mission">): Path[] {
  const briefs = keysAt(editor.mission, ["roles"]).map((role) => ["roles", role, "brief"]);
  return [["title"], ["goal"], ...briefs];
}

/** Has the rules and the prose that name the file `old` name `name`. */
export function followFile(editor: MissionEditor, old: string, name: string): void {
  const { mission } = editor;
  for (const { path, rule } of rulesOf(mission)) {
    for (const field of FILE_FIELDS) {
      if (attachedAs(rule[field]) === old) editor.set([...path, field], name);
    }
  }
  // A name with no extension may be an ordinary word of the prose.
  if (!old.includes(".")) return;
  const mention = new RegExp(`(?<![\\w.-])${RegExp.escape(old)}(?![\\w-])`, "g");
  for (const path of prosePaths({ mission })) {
    const text = valueAt(mission, path);
    if (typeof text !== "string" || text.search(mention) === -1) continue;
    editor.set(path, text.replace(mention, () => name));
  }
}

export function renameOutput(editor: MissionEditor, path: Path, name: string): void {
  const old = String(path.at(-1));
  editor.rename(path, name);
  followFile(editor, old, name);
  listAt(editor.mission, ["scan", "allow"]).forEach((waiver, index) => {
    if (valueAt(waiver, ["path"]) === old) editor.set(["scan", "allow", index, "path"], name);
  });
}

/** Renames a role, or with no `name` removes it. */
export function renameRole(editor: MissionEditor, old: string, name?: string): void {
  if (name === undefined) editor.set(["roles", old], undefined);
  else editor.rename(["roles", old], name);
  for (const role of keysAt(editor.mission, ["roles"])) {
    replaceIn(editor, ["roles", role, "after"], old, name);
  }
}

/** Renames a column of the `table` rule at `rule`, or with no `name` removes it. */
export function renameColumn(editor: MissionEditor, rule: Path, old: string, name?: string): void {
  if (name === undefined) editor.set([...rule, "columns", old], undefined);
  else editor.rename([...rule, "columns", old], name);
  replaceIn(editor, [...rule, "key"], old, name);
}

/** Sets a rule's key, and that of each other rule of its output that had the same one. */
export function setKey(editor: MissionEditor, rule: Path, key: readonly string[]): void {
  const { mission } = editor;
  const before = listAt(mission, [...rule, "key"]);
  const isTable = valueAt(mission, [...rule, "rule"]) === "table";
  for (const { path, rule: other } of rulesOf(mission, rule.slice(0, -1))) {
    const follows = isTable && (other.rule === "covers" || other.rule === "answers") &&
      sameJson(listAt(other, ["key"]), before);
    if (!follows && path.at(-1) !== rule.at(-1)) continue;
    writeKey(editor, path, key);
  }
}

/** Sets the key of the rule at `rule` alone. One column is written without a list. */
export function writeKey(editor: MissionEditor, rule: Path, key: readonly unknown[]): void {
  editor.set([...rule, "key"], key.length > 1 ? key : key[0]);
}

export function addInput(editor: MissionEditor, name: string): void {
  editor.set(["inputs"], [...listAt(editor.mission, ["inputs"]), name]);
}

/** Takes an attached file or folder off the mission's list of inputs, or of samples. */
export function unlist(editor: MissionEditor, list: "inputs" | "sealed", name: string): void {
  const sources = listAt(editor.mission, [list]);
  const others = sources.filter((source) => attachedAs(source) !== name);
  if (others.length < sources.length) setList(editor, [list], others);
}

/** `wanted`, with a number in it if that is taken. */
export function freeName(wanted: string, taken: readonly string[]): string {
  let name = wanted;
  for (let n = 2; taken.includes(name); n++) name = wanted.replace(/(\.\w+)?$/, `-${n}$1`);
  return name;
}

function replaceIn(editor: MissionEditor, path: Path, old: string, name?: string): void {
  const items = listAt(editor.mission, path);
  if (!items.includes(old)) return;
  setList(editor, path, items.flatMap((item) => item === old ? name ?? [] : [item]));
}
