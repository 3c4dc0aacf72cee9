import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { LIMITS } from "../../../protocol/limits.ts";
import { Act, ARMING_MS, Field } from "../act.tsx";
import { Downloads } from "../downloads.tsx";
import type { FormProps } from "./props.ts";

export function Review({ view, actions, step }: FormProps): JSX.Element {
  const role = step.role!;
  const [changes, setChanges] = useState("");
  const { id, outputs } = view.roles.find(({ name }) => name === role)!.submission!;
  const criteria = view.posting.roles.find(({ name }) => name === role)!.outputs
    .flatMap(({ rules }) =>
      rules.flatMap((rule) => rule.rule === "review" ? rule.criteria ?? [] : [])
    );
  const asked = changes.trim();
  return (
    <Act
      key={id}
      armingMs={ARMING_MS}
      choices={[
        {
          label: "Accept the work",
          style: "primary",
          disabled: asked !== "",
          run: () => actions.review(role, id),
        },
        {
          label: "Ask for changes",
          disabled: asked === "",
          run: () => actions.review(role, id, asked),
        },
      ]}
    >
      <p class="quiet">It has passed the rules that come before yours. Read it, then decide.</p>
      {criteria.length > 0 && <ul>{criteria.map((each, index) => <li key={index}>{each}</li>)}</ul>}
      <Downloads mission={view.id} outputs={outputs} />
      <Field
        label="What must change"
        hint="Leave it empty to accept. Asking for changes spends one of the helper's attempts."
      >
        <textarea
          rows={2}
          maxLength={LIMITS.messageChars}
          value={changes}
          onInput={(event) => setChanges(event.currentTarget.value)}
        />
      </Field>
    </Act>
  );
}
