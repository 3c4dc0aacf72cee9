import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { LIMITS } from "../../../protocol/limits.ts";
import type { Profile } from "../../../protocol/manifest/agent.ts";
import { Act, type Choice, Field } from "../act.tsx";

export type DeclareSkills = (name: string, skills: readonly string[]) => Promise<void>;

interface Props {
  readonly agent?: Profile;
  /** The skills of each role that is to be had. */
  readonly wanted: readonly (readonly string[])[];
  readonly declare: DeclareSkills;
}

export function Skills({ agent, wanted, declare }: Props): JSX.Element {
  const first = useRef<HTMLInputElement>(null);
  useEffect(() => first.current!.focus(), []);
  const offered = [...new Set(wanted.flat())];
  const own = agent?.skills ?? [];
  const run: Choice["run"] = (field, _, fields) =>
    declare(field("name"), [
      ...fields.getAll("skill").map(String),
      ...field("skills").split(/[\s,]+/).filter(Boolean),
    ]);
  return (
    <Act
      choices={[{ label: "Declare these skills", style: "primary", run }]}
      fieldOf={(where) => /^(name|skills)\b/.exec(where)?.[0]}
    >
      <Field name="name" label="Your name" hint="Anyone who can see this hall can read it.">
        <input
          ref={first}
          name="name"
          required
          maxLength={LIMITS.nameChars}
          defaultValue={agent?.name}
        />
      </Field>
      <fieldset class="row">
        <legend class="field">What you can do</legend>
        {offered.map((skill) => (
          <label key={skill} class="check">
            <input
              type="checkbox"
              name="skill"
              value={skill}
              defaultChecked={wanted.length === 1 || own.includes(skill)}
            />
            {skill}
          </label>
        ))}
      </fieldset>
      <Field name="skills" label="Other skills" hint="If you like, with commas between them.">
        <input
          name="skills"
          autocapitalize="none"
          defaultValue={own.filter((skill) => !offered.includes(skill)).join(", ")}
        />
      </Field>
      {!agent && <p class="hint">This browser makes a key to sign with, which never leaves it.</p>}
    </Act>
  );
}
