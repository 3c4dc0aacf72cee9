import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { RULE_LIMITS } from "../../protocol/rules/limits.ts";
import type { ValueType } from "../../protocol/rules/records/value_types.ts";
import { freeName, renameColumn } from "./changes.ts";
import { bytesOf, isMapping, keysAt, type Path, purposeOf, valueAt } from "./draft.ts";
import { CheckField, LINES, NameField, numberIn, SelectField, TextField } from "./fields.tsx";
import { proposeRule } from "./fit_rules.ts";
import { useForm } from "./form_context.ts";
import { sentenceOf } from "./messages.ts";
import { Group, RemoveButton } from "./place.tsx";
import { proposeTable } from "./propose.ts";

const TYPES: Readonly<Record<ValueType, string>> = {
  string: "Text",
  integer: "Whole number",
  number: "Number",
  boolean: "True or false",
  date: "Date",
};
const BOUNDS: Readonly<Record<string, readonly [string, string]>> = {
  string: ["Fewest characters", "Most characters"],
  date: ["Earliest date", "Latest date"],
};
const RECORDS_FILE = /^[^/]*\.(?:csv|tsv|tab|txt|json|jsonl|ndjson)$/i;

/** The columns of the `table` rule at `rule`. */
export function Columns({ rule }: { rule: Path }): JSX.Element {
  const { mission, draft, edit } = useForm();
  const [refusal, setRefusal] = useState<string>();
  const path = [...rule, "columns"];
  const names = keysAt(mission, path);
  const tables = draft.files.filter(({ path }) =>
    RECORDS_FILE.test(path) && purposeOf(mission, path) === "input"
  );
  function propose(file: typeof tables[number]): void {
    const proposal = proposeTable({ name: file.path, bytes: bytesOf(file) });
    setRefusal(proposal.ok ? undefined : sentenceOf(proposal.reason.message));
    if (proposal.ok) edit((editor) => proposeRule(editor, rule, proposal));
  }
  return (
    <Group path={path} label="Columns" kind="column-list">
      {names.map((name, index) => <Column key={index} {...{ rule, name, names }} />)}
      <div class="row">
        <button
          type="button"
          class="small"
          data-adds
          disabled={names.length >= RULE_LIMITS.columns}
          onClick={() =>
            edit((editor) => editor.set([...path, freeName("column", names)], "string"))}
        >
          Add a column
        </button>
        {tables.map((file) => (
          <button
            key={file.path}
            type="button"
            class="small"
            onClick={() => propose(file)}
          >
            Use the columns of {file.path}
          </button>
        ))}
      </div>
      {refusal && <p class="message fault" role="alert">{refusal}</p>}
    </Group>
  );
}

function Column({ rule, name, names }: { rule: Path; name: string; names: string[] }): JSX.Element {
  const { mission, edit } = useForm();
  const path = [...rule, "columns", name];
  const written = valueAt(mission, path);
  const column = isMapping(written) ? written : { type: written };
  const type = String(column.type);
  // A column with no conditions is written as its type alone.
  const field = (key: string) => ({
    path: [...path, key],
    write(value: unknown): void {
      const entries = Object.entries({ ...column, [key]: value }).filter(([, v]) =>
        v !== undefined
      );
      const isBare = entries.length === 1 && entries[0]![0] === "type";
      edit((editor) => editor.set(path, isBare ? entries[0]![1] : Object.fromEntries(entries)));
    },
  });
  const [least, most] = BOUNDS[type] ?? ["Least", "Most"];
  const conditions = ["enum", "pattern", "min", "max"].filter((key) => key in column).length;
  return (
    <Group path={path} label={name} kind="column">
      <NameField
        label="Column"
        name={name}
        taken={names}
        rename={(to) => edit((editor) => renameColumn(editor, rule, name, to))}
      />
      <SelectField label="Type" options={Object.entries(TYPES)} value={type} {...field("type")} />
      <CheckField label="May be empty" {...field("optional")} />
      <RemoveButton
        what={`the column ${name}`}
        run={() => edit((editor) => renameColumn(editor, rule, name))}
      />
      <details>
        <summary>Conditions{conditions > 0 && ` (${conditions})`}</summary>
        <div class="pairs">
          <TextField
            label="Allowed values"
            hint="One on each line."
            rows={2}
            separator={LINES}
            read={type === "integer" || type === "number" ? numberIn : undefined}
            {...field("enum")}
          />
          <TextField label="Pattern" hint="Such as ^[0-9]{4}$" {...field("pattern")} />
          <TextField label={least} read={numberIn} {...field("min")} />
          <TextField label={most} read={numberIn} {...field("max")} />
        </div>
      </details>
    </Group>
  );
}
