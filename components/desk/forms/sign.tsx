import type { JSX } from "preact";
import { Act, ARMING_MS } from "../act.tsx";
import { Terms } from "../terms.tsx";
import type { FormProps } from "./props.ts";

export function Sign({ view, agent, actions }: FormProps): JSX.Element {
  const { digest, text: { split } } = view.pact!;
  const choice = { label: "Sign the pact", style: "primary", run: () => actions.accept(digest) };
  return (
    <Act key={digest} choices={[choice]} armingMs={ARMING_MS}>
      <Terms posting={view.posting} {...{ digest, split, agent }} />
    </Act>
  );
}
