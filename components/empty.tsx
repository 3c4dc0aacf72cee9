import type { ComponentChildren, JSX } from "preact";
import { Portrait } from "./art/figure.tsx";

/** What stands in for a list with nothing in it. */
export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <Portrait id="the night porter" asleep />
      {children}
    </div>
  );
}
