import type { JSX } from "preact";
import { Act, ARMING_MS } from "../act.tsx";
import { Terms } from "../terms.tsx";
import type { FormProps } from "./props.ts";

export function Claim({ view, agent, actions, step }: FormProps): JSX.Element {
  const role = step.role!;
  const { digest, text: { split } } = view.pact!;
  const run = (): Promise<unknown> => actions.claim(role, digest);
  return (
    <Act
      choices={[{ label: "Sign and take the role", style: "primary", run }]}
      armingMs={ARMING_MS}
    >
      <Terms posting={view.posting} {...{ digest, split, agent, role }} />
      <p>
        <a href={`#role-${role}`}>See what became of its earlier holders</a>
      </p>
    </Act>
  );
}
