import type { JSX } from "preact";
import { LIMITS } from "../../../protocol/limits.ts";
import { Act, type Choice, Field } from "../act.tsx";
import type { FormProps } from "./props.ts";

export function Release({ actions, step }: FormProps): JSX.Element {
  const run: Choice["run"] = (field) =>
    actions.release(step.role!, field("why").trim() || undefined);
  return (
    <Act choices={[{ label: "Release the role", style: "danger", run }]} fieldOf={() => "why"}>
      <Field
        name="why"
        label="Why"
        hint="You cannot take it again. It goes on your record, and costs less than missing the deadline."
      >
        <input name="why" maxLength={LIMITS.messageChars} />
      </Field>
    </Act>
  );
}
