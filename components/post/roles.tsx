import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../protocol/limits.ts";
import { freeName, renameOutput, renameRole, setList } from "./changes.ts";
import { fileNames, keysAt, listAt, type Path, valueAt } from "./draft.ts";
import { ChoicesField, NameField, numberIn, TextField } from "./fields.tsx";
import { useForm } from "./form_context.ts";
import { Group, Messages, RemoveButton } from "./place.tsx";
import { newRule, RuleFields } from "./rule.tsx";
import { KINDS } from "./rule_kinds.ts";

const FIRST_RULES = [{ rule: "review" }];

/** Who delivers which files, and how each is checked. */
export function Roles(): JSX.Element {
  const { mission, edit } = useForm();
  const names = keysAt(mission, ["roles"]);
  const add = (): void =>
    edit((editor) =>
      editor.set(["roles", freeName("helper", names)], {
        skills: ["writing"],
        outputs: { [freeName("result.md", fileNames(mission))]: FIRST_RULES },
      })
    );
  return (
    <section class="card stack" data-place="roles" tabIndex={-1} aria-labelledby="post-roles">
      <h2 id="post-roles">The work, and how it is checked</h2>
      <Messages place="roles" />
      {names.map((name, index) => <Role key={index} {...{ name, names }} />)}
      <div class="row">
        <button type="button" data-adds disabled={names.length >= LIMITS.roles} onClick={add}>
          Add a role
        </button>
      </div>
    </section>
  );
}

function Role({ name, names }: { name: string; names: string[] }): JSX.Element {
  const { mission, edit } = useForm();
  const path = ["roles", name];
  const outputs = keysAt(mission, [...path, "outputs"]);
  const others = names.filter((other) => other !== name);
  const rename = (to?: string): void => edit((editor) => renameRole(editor, name, to));
  const add = (): void =>
    edit((editor) =>
      editor.set([...path, "outputs", freeName("result.md", fileNames(mission))], FIRST_RULES)
    );
  return (
    <Group
      path={path}
      label={`Role ${name}`}
      kind="role"
      action={<RemoveButton what={`the role ${name}`} run={() => rename()} />}
    >
      <div class="pairs">
        <NameField label="Role's name" name={name} taken={names} rename={rename} />
        <TextField
          path={[...path, "skills"]}
          label="Skills"
          hint="With commas. A helper must have each."
          separator=", "
        />
      </div>
      <TextField
        path={[...path, "brief"]}
        label="Brief"
        hint="What the helper should know."
        rows={3}
      />
      {(others.length > 0 || valueAt(mission, [...path, "after"]) !== undefined) && (
        <ChoicesField
          path={[...path, "after"]}
          label="Starts after"
          names={others}
          write={(chosen) => edit((editor) => setList(editor, [...path, "after"], chosen))}
        />
      )}
      <details>
        <summary>More of this role</summary>
        <TextField
          path={[...path, "points"]}
          label="Points"
          hint="Left empty, the roles share the mission's points evenly."
          read={numberIn}
        />
      </details>
      <Group path={[...path, "outputs"]} label="Delivers" kind="outputs">
        {outputs.map((output, index) => <Output key={index} path={[...path, "outputs", output]} />)}
        <div class="row">
          <button
            type="button"
            class="small"
            data-adds
            disabled={outputs.length >= LIMITS.roleOutputs}
            onClick={add}
          >
            Add a file to deliver
          </button>
        </div>
      </Group>
    </Group>
  );
}

function Output({ path }: { path: Path }): JSX.Element {
  const { mission, edit } = useForm();
  const [kind, setKind] = useState("review");
  const [name, written] = [String(path.at(-1)), valueAt(mission, path)];
  const rules = Array.isArray(written) ? written : [];
  const add = (): void =>
    edit((editor) => {
      const rule = newRule(mission, path, kind);
      if (Array.isArray(written)) editor.set([...path, rules.length], rule);
      else editor.set(path, [...listAt(mission, path), rule]);
    });
  return (
    <Group
      path={path}
      label={name}
      kind="output"
      action={
        <RemoveButton
          what={`the file ${name} from the role`}
          run={() => edit((editor) => editor.set(path, undefined))}
        />
      }
    >
      <NameField
        label="File's name"
        name={name}
        taken={fileNames(mission)}
        rename={(to) => edit((editor) => renameOutput(editor, path, to))}
      />
      {rules.map((_, index) => <RuleFields key={index} path={[...path, index]} />)}
      <div class="add-rule">
        <label class="field">
          Another rule
          <select value={kind} onChange={({ currentTarget }) => setKind(currentTarget.value)}>
            {Object.entries(KINDS).map(([kind, [name, use]]) => (
              <option key={kind} value={kind}>{name}: {use}</option>
            ))}
          </select>
        </label>
        <button type="button" data-adds disabled={rules.length >= LIMITS.outputRules} onClick={add}>
          Add a rule
        </button>
      </div>
    </Group>
  );
}
