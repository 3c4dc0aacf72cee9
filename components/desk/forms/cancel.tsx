import type { JSX } from "preact";
import { LIMITS } from "../../../protocol/limits.ts";
import { Act, Field } from "../act.tsx";
import type { FormProps } from "./props.ts";

export function Cancel({ view, actions }: FormProps): JSX.Element {
  return (
    <Act
      choices={[{
        label: "Cancel the mission",
        style: "danger",
        run: (field) => actions.cancel(field("why").trim() || undefined),
      }]}
      fieldOf={() => "why"}
    >
      <Field
        name="why"
        label="Why"
        hint={view.status === "settling"
          ? "The settlement closes as it stands, and nothing is undone. Helpers keep their credit."
          : "Work that is already delivered is still checked and credited."}
      >
        <input name="why" maxLength={LIMITS.messageChars} />
      </Field>
    </Act>
  );
}
