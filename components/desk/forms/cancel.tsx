import type { JSX } from "preact";
import type { FormProps } from "./props.ts";
import { WhyForm } from "./why_form.tsx";

export function Cancel({ view, actions }: FormProps): JSX.Element {
  return (
    <WhyForm
      label="Cancel the mission"
      hint={view.status === "settling"
        ? "The settlement closes as it stands, and nothing is undone. Helpers keep their credit."
        : "Work that is already delivered is still checked and credited."}
      run={(why) => actions.cancel(why)}
    />
  );
}
