import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatPath } from "../../protocol/parse.ts";
import { listAt, valueAt } from "./draft.ts";
import { useForm } from "./form_context.ts";
import { Control, Group, type Labelled, Messages } from "./place.tsx";
import { RESERVED_NAMES } from "./propose.ts";

/** The separator of a list that has an item on each line. */
export const LINES = "\n";

interface TextProps extends Labelled {
  readonly rows?: number;
  readonly placeholder?: string;
  /** The value that a text stands for. Default: the text. */
  readonly read?: (text: string) => unknown;
  /** What stands between the items of a list. */
  readonly separator?: string;
  /** Writes the value, where more is needed than to set it. */
  readonly write?: (value: unknown) => void;
}

/** A number if `text` spells one exactly. Any other text stays, for the check to speak of. */
export function numberIn(text: string): unknown {
  return /^-?\d{1,15}(?:\.\d{1,15})?$/.test(text.trim()) ? Number(text) : text;
}

/** A value as text. An empty field stands for no value. */
export function TextField(props: TextProps): JSX.Element {
  const { path, rows, placeholder, separator, read = (text) => text } = props;
  const { mission, edit } = useForm();
  // While it has the focus, a field shows what was typed, though "1." or "a, " is stored tidied.
  const [typed, setTyped] = useState<string>();
  const items = listAt(mission, path);
  const isPlain = items.every((item) =>
    typeof item !== "object" && !(separator && String(item).includes(separator.trim() || separator))
  );
  if (!isPlain) return <YamlField {...props} />;
  const write = props.write ?? ((value) => edit((editor) => editor.set(path, value)));
  const value = typed ?? items.join(separator);
  const input = {
    value,
    placeholder,
    onBlur: () => setTyped(undefined),
    onInput({ currentTarget }: { currentTarget: { value: string } }): void {
      const text = currentTarget.value.toWellFormed();
      setTyped(text);
      if (!separator) return write(text === "" ? undefined : read(text));
      const parts = text.split(separator.trim() || separator).map((part) => part.trim());
      const list = parts.filter(Boolean).map(read);
      write(list.length > 0 ? list : undefined);
    },
  };
  return (
    <Control {...props}>
      {(control) =>
        rows ? <textarea rows={rows} {...control} {...input} /> : <input {...control} {...input} />}
    </Control>
  );
}

/** A value that the form has no control for. It stays as it is. */
export function YamlField(props: Labelled): JSX.Element {
  const { showYaml } = useForm();
  return (
    <Control {...props}>
      {({ id, "aria-describedby": about }) => (
        <button
          type="button"
          class="small"
          id={id}
          aria-describedby={about}
          aria-label={`${props.label}: edit in the YAML`}
          onClick={() => showYaml(formatPath(props.path))}
        >
          Edit in the YAML
        </button>
      )}
    </Control>
  );
}

interface SelectProps extends Labelled {
  /** Each value, with its name. The empty value stands for none. */
  readonly options: readonly (readonly [string, string])[];
  /** What is shown, where that is not the value at `path`. */
  readonly value?: unknown;
  readonly write?: (value: string | undefined) => void;
}

export function SelectField(props: SelectProps): JSX.Element {
  const { mission, edit } = useForm();
  const value = valueAt(mission, props.path) ?? props.value ?? "";
  if (typeof value === "object") return <YamlField {...props} />;
  const write = props.write ?? ((value) => edit((editor) => editor.set(props.path, value)));
  const options = new Map(props.options);
  if (!options.has(String(value))) options.set(String(value), String(value) || "Choose…");
  return (
    <Control {...props}>
      {(control) => (
        <select
          {...control}
          value={String(value)}
          onChange={({ currentTarget }) => write(currentTarget.value || undefined)}
        >
          {[...options].map(([value, name]) => <option key={value} value={value}>{name}</option>)}
        </select>
      )}
    </Control>
  );
}

export function CheckField(
  { path, label, hint, write }: Labelled & { write?(value: true | undefined): void },
): JSX.Element {
  const { mission, edit } = useForm();
  const [place, isOn] = [formatPath(path), valueAt(mission, path) === true];
  const set = write ?? ((value) => edit((editor) => editor.set(path, value)));
  return (
    <div class="field" data-place={place} data-label={label}>
      <label class="check">
        <input type="checkbox" checked={isOn} onChange={() => set(isOn ? undefined : true)} />
        {label}
      </label>
      <Messages place={place} />
      {hint && <p class="hint">{hint}</p>}
    </div>
  );
}

/** Some of `names`, as a list. */
export function ChoicesField(
  props: Labelled & { names: readonly string[]; write(chosen: string[]): void },
): JSX.Element {
  const chosen = listAt(useForm().mission, props.path).map(String);
  const toggle = (name: string): void =>
    props.write(chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name]);
  return (
    <Group {...props} kind="choices">
      <div class="row">
        {[...new Set([...props.names, ...chosen])].map((name) => (
          <label key={name} class="check">
            <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />
            <bdi>{name}</bdi>
          </label>
        ))}
      </div>
    </Group>
  );
}

/** The key of a role, an output or a column. It changes when the field is left, not by the letter. */
export function NameField(
  { label, name, taken, rename }: {
    label: string;
    name: string;
    taken: readonly string[];
    rename(name: string): void;
  },
): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const [refusal, setRefusal] = useState<string>();
  function commit(text: string): void {
    const wanted = text.toWellFormed().trim();
    setTyped(undefined);
    if (wanted === name) return;
    const fault = wanted === ""
      ? "A name cannot be empty"
      : [...taken, ...RESERVED_NAMES].includes(wanted) && `${wanted} is taken`;
    if (fault) setRefusal(`${fault}, so this is still ${name}.`);
    else rename(wanted);
  }
  return (
    <div class="field">
      <label class="field">
        {label}
        <input
          value={typed ?? name}
          spellcheck={false}
          onInput={({ currentTarget }) => (setTyped(currentTarget.value), setRefusal(undefined))}
          onChange={({ currentTarget }) => commit(currentTarget.value)}
        />
      </label>
      {refusal && <p class="message remark" role="alert">{refusal}</p>}
    </div>
  );
}
