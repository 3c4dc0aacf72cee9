import type { JSX } from "preact";
import { Act, Field } from "../act.tsx";
import type { FormProps } from "./props.ts";

const HOUR_MS = 3_600_000;
const GRANTS = { "1 hour": HOUR_MS, "1 day": 24 * HOUR_MS, "1 week": 168 * HOUR_MS };

export function Grant({ actions }: FormProps): JSX.Element {
  return (
    <Act choices={[{ label: "Grant", run: (field) => actions.grant(Number(field("ms"))) }]}>
      <Field label="Add to every running deadline">
        <select name="ms">
          {Object.entries(GRANTS).map(([name, ms]) => <option key={ms} value={ms}>{name}</option>)}
        </select>
      </Field>
    </Act>
  );
}
