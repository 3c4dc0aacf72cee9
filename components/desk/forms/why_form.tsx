import type { JSX } from "preact";
import { LIMITS } from "../../../protocol/limits.ts";
import { Act, Field } from "../act.tsx";

interface Props {
  readonly label: string;
  /** What the step costs. */
  readonly hint: string;
  run(why: string | undefined): Promise<unknown>;
}

/** A step that cannot be undone, for which the person may give a reason. */
export function WhyForm({ label, hint, run }: Props): JSX.Element {
  return (
    <Act
      choices={[{ label, style: "danger", run: (field) => run(field("why").trim() || undefined) }]}
      fieldOf={() => "why"}
    >
      <Field name="why" label="Why" hint={hint}>
        <input name="why" maxLength={LIMITS.messageChars} />
      </Field>
    </Act>
  );
}
