import { sameColumn } from "../../protocol/rules/records/keys.ts";
import { counted } from "../measures.tsx";
import { setKey, writeKey } from "./changes.ts";
import {
  type Attachment,
  bytesOf,
  keysAt,
  listAt,
  outputPaths,
  type Path,
  rulesOf,
  valueAt,
} from "./draft.ts";
import type { MissionEditor } from "./mission_editor.ts";
import { type Proposal, proposeTable } from "./propose.ts";

/** Gives the `table` rule at `rule` the columns and the key of a proposal, and no others. */
export function proposeRule(editor: MissionEditor, rule: Path, { columns, key }: Proposal): void {
  editor.set([...rule, "columns"], new Map(columns.map(entryOf)));
  setKey(editor, rule, key);
}

/** Fits the rules of each output that must cover `name` to its columns. Says what it did. */
export function fitRules(
  editor: MissionEditor,
  name: string,
  proposal: Proposal,
  replaced?: Attachment,
): string[] {
  const before = replaced && proposeTable({ name: replaced.path, bytes: bytesOf(replaced) });
  const isOwn = replaced !== undefined && !replaced.example;
  const has = (table: typeof before, column: unknown): boolean =>
    table?.ok === true && table.columns.some(({ name }) => sameColumn(name, String(column)));
  return outputPaths(editor.mission).flatMap((output) => {
    const rules = rulesOf(editor.mission, output);
    const covers = rules.find(({ rule }) => rule.rule === "covers" && rule.source === name);
    if (!covers) return [];
    const oldKey = listAt(covers.rule, ["key"]);
    const key = isOwn && oldKey.every((column) => has(proposal, column)) ? oldKey : proposal.key;
    for (const { path, rule } of rules) {
      if (rule.rule === "table") {
        const declared = keysAt(rule, ["columns"]);
        // Columns that the helper adds stay, and so does what the person chose for their own file.
        const kept = declared.filter((column) =>
          has(before, column) ? isOwn && has(proposal, column) : before !== undefined
        );
        const fresh = proposal.columns.filter(({ name }) =>
          !kept.some((column) => sameColumn(column, name)) && !(isOwn && has(before, name))
        );
        const entries = kept.map((column) => [column, valueAt(rule, ["columns", column])] as const);
        const all = isOwn
          ? [...entries, ...fresh.map(entryOf)]
          : [...fresh.map(entryOf), ...entries];
        editor.set([...path, "columns"], new Map(all));
      }
      if ("key" in rule) writeKey(editor, path, key);
    }
    const found = `It has ${counted(proposal.rows, "row")} and ${
      counted(proposal.columns.length, "column")
    }. Look over the columns and types of ${output.at(-1)} below.`;
    if (key.length > 0) return [found, `Rows are told apart by ${key.join(" and ")}.`];
    const isReviewed = rules.some(({ rule }) => rule.rule === "review");
    editor.set(
      covers.path,
      isReviewed ? undefined : { rule: "review", criteria: [`No row of ${name} is lost.`] },
    );
    return [found, "No column tells its rows apart, so you will review that none was lost."];
  });
}

function entryOf({ name, type, optional }: Proposal["columns"][number]): [string, unknown] {
  return [name, optional ? { type, optional } : type];
}
