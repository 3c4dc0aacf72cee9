import type { JSX } from "preact";
import type { AgentId } from "../../../protocol/trust/keys.ts";
import { Act, type Choice, Field } from "../act.tsx";
import { nameOf } from "./name_of.ts";
import type { FormProps } from "./props.ts";

export function Decline({ view, actions }: FormProps): JSX.Element {
  const run: Choice["run"] = (field) => actions.decline(field("agent") as AgentId);
  return (
    <Act choices={[{ label: "Turn it down", style: "danger", run }]}>
      <Field
        label="Applicant"
        hint="It cannot apply again. If it is in the drafted party, that party breaks up."
      >
        <select name="agent" required>
          {/* When the chosen one leaves the list, the choice must not fall on another. */}
          <option value="">Choose one</option>
          {view.applicants.map(({ agent }) => (
            <option key={agent} value={agent}>{nameOf(view, agent)}</option>
          ))}
        </select>
      </Field>
    </Act>
  );
}
