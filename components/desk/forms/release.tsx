import type { JSX } from "preact";
import type { FormProps } from "./props.ts";
import { WhyForm } from "./why_form.tsx";

export function Release({ actions, step }: FormProps): JSX.Element {
  return (
    <WhyForm
      label="Release the role"
      hint="You cannot take it again. It goes on your record, and costs less than missing the deadline."
      run={(why) => actions.release(step.role!, why)}
    />
  );
}
