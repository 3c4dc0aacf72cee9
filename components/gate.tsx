import type { ComponentChildren, JSX } from "preact";
import { Portrait } from "./art/figure.tsx";

/** A page at the hall's door, for somebody who is not signed in. */
export function Gate(
  { title, children }: { title: string; children: ComponentChildren },
): JSX.Element {
  return (
    <div class="card narrow gate">
      <Portrait id="the doorkeeper" />
      <h1>{title}</h1>
      {children}
    </div>
  );
}
