import type { JSX } from "preact";
import type { RuleKind } from "../../protocol/rules/kinds.ts";
import { setKey, setList, unlist } from "./changes.ts";
import { Columns } from "./columns.tsx";
import {
  inputName,
  keysAt,
  listAt,
  type Mapping,
  outputNames,
  type Path,
  rulesOf,
  topOf,
  valueAt,
} from "./draft.ts";
import {
  CheckField,
  ChoicesField,
  LINES,
  numberIn,
  SelectField,
  TextField,
  YamlField,
} from "./fields.tsx";
import { useForm } from "./form_context.ts";
import { Group, RemoveButton } from "./place.tsx";
import { fieldLabel, KINDS, type Schema, schemaOf } from "./rule_kinds.ts";

/** Optional fields that most people want. The other optional ones start folded away. */
const COMMON = ["columns", "key", "exact", "contains", "headings", "words", "criteria", "allow"];

/** One rule, with a control for each field of its schema. */
export function RuleFields({ path }: { path: Path }): JSX.Element {
  const { mission, edit } = useForm();
  const kind = valueAt(mission, [...path, "rule"]) as RuleKind;
  const schema = schemaOf(kind);
  const [name, use] = schema ? KINDS[kind] : ["Unknown"];
  const fields = Object.entries(schema?.properties ?? {}).filter(([field]) => field !== "rule");
  const isShown = ([field]: [string, unknown]): boolean =>
    COMMON.includes(field) || schema!.required!.includes(field);
  const rest = fields.filter((field) => !isShown(field));
  const set = rest.filter(([field]) => valueAt(mission, [...path, field]) !== undefined).length;
  const control = ([field, schema]: [string, unknown]): JSX.Element => (
    <RuleField key={`${kind} ${field}`} rule={path} field={field} schema={schema as Schema} />
  );
  const remove = (): void => edit((editor) => editor.set(path, undefined));
  return (
    <Group
      path={path}
      label={`${name} rule`}
      hint={use && `The file passes if ${use}.`}
      kind="rule"
      action={<RemoveButton what={`the ${name} rule`} run={remove} />}
    >
      {!schema && <YamlField path={[...path, "rule"]} label="Kind" />}
      {fields.filter(isShown).map(control)}
      {rest.length > 0 && (
        <details>
          <summary>More of this rule{set > 0 && ` (${set} set)`}</summary>
          <div class="stack">{rest.map(control)}</div>
        </details>
      )}
    </Group>
  );
}

/** A new rule of `kind` for the output at `output`, with what its other rules already say. */
export function newRule(mission: Mapping, output: Path, kind: string): Mapping {
  const fields = schemaOf(kind)!.properties!;
  const [input] = listAt(mission, ["inputs"]);
  const key = rulesOf(mission, output).find(({ rule }) => rule.key)?.rule.key;
  return {
    rule: kind,
    ...fields.source && input ? { source: inputName(input) } : {},
    ...fields.key && key ? { key } : {},
  };
}

function RuleField(
  { rule, field, schema }: { rule: Path; field: string; schema: Schema },
): JSX.Element {
  const { mission, draft, edit } = useForm();
  const [path, output] = [[...rule, field], rule.slice(0, -1)];
  const label = fieldLabel(String(valueAt(mission, [...rule, "rule"])), field);
  const props = { path, label, hint: schema.description?.replaceAll("`", "") };
  const inputs = listAt(mission, ["inputs"]).map(inputName);
  const options = (names: string[]) => names.map((name) => [name, name] as const);
  const columns = rulesOf(mission, output).flatMap(({ rule }) => keysAt(rule, ["columns"]));

  if (field === "columns") return <Columns rule={rule} />;
  if ((field === "key" || field === "keep") && columns.length > 0) {
    const write = (names: string[]): void =>
      edit((editor) =>
        field === "key" ? setKey(editor, rule, names) : setList(editor, path, names)
      );
    return <ChoicesField {...props} names={columns} write={write} />;
  }
  if (field === "source") {
    const others = outputNames(mission).filter((name) => name !== output.at(-1));
    return <SelectField {...props} options={options([...inputs, ...others])} />;
  }
  if (field === "target") {
    return <SelectField {...props} options={[["", "The default"], ...options(inputs)]} />;
  }
  if (field === "sealed") {
    const write = (name?: string): void =>
      edit((editor) => {
        editor.set(path, name);
        // Helpers could read the answers in an input.
        if (name) unlist(editor, "inputs", name);
      });
    return <SelectField {...props} options={options(draft.files.map(topOf))} write={write} />;
  }

  const shapes = (schema.anyOf ?? [schema]) as Schema[];
  const has = (type: string): boolean => shapes.some((shape) => shape.type === type);
  if (schema.enum) {
    const names = options(schema.enum.map(String));
    return <SelectField {...props} options={[["", "The default"], ...names]} />;
  }
  if (schema.type === "boolean") return <CheckField {...props} />;
  if (schema.properties?.min) {
    return (
      <Group {...props} kind="range">
        <div class="pairs">
          <TextField path={[...path, "min"]} label={`Least number of ${field}`} read={numberIn} />
          <TextField path={[...path, "max"]} label={`Most ${field}`} read={numberIn} />
        </div>
      </Group>
    );
  }
  if (has("array")) {
    const hint = `${props.hint} One on each line.`;
    return <TextField {...props} hint={hint} rows={2} separator={LINES} />;
  }
  if (has("integer") || has("number")) return <TextField {...props} read={numberIn} />;
  // A field of one line would drop the line ends of a longer text.
  const isLong = String(valueAt(mission, path)).includes("\n") || (schema.maxLength ?? 0) > 2000;
  return <TextField {...props} rows={isLong ? 2 : undefined} />;
}
