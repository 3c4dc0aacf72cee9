import type { JSX } from "preact";
import type { AgentId } from "../../../protocol/trust/keys.ts";
import { Act, Field } from "../act.tsx";
import { nameOf } from "./name_of.ts";
import type { FormProps } from "./props.ts";

export function Pick({ view, actions }: FormProps): JSX.Element {
  const run = (field: (name: string) => string): Promise<unknown> =>
    actions.select(
      view.roles.map(({ name }) => ({ role: name, helper: field(`role:${name}`) as AgentId })),
    );
  return (
    <Act choices={[{ label: "Choose this party", style: "primary", run }]}>
      {view.roles.map(({ name }) => (
        <Field key={name} label={name}>
          <select name={`role:${name}`} required>
            {view.applicants.filter(({ roles }) => roles.includes(name)).map(({ agent }) => (
              <option key={agent} value={agent}>{nameOf(view, agent)}</option>
            ))}
          </select>
        </Field>
      ))}
    </Act>
  );
}
