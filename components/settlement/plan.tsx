import type { JSX } from "preact";
import { stringify } from "yaml";
import { explain } from "../../protocol/settlement/guarantee.ts";
import type { Plan, PostedStep } from "../../protocol/settlement/plan.ts";

/** The guarantee's own sentences, so that a page promises exactly what the command line does. */
export function Guarantee({ plan }: { plan: Plan }): JSX.Element {
  const [promise, ...rest] = explain(plan);
  const isMove = (line: string): boolean => /^\d+\. /.test(line);
  return (
    <div class="stack guarantee">
      <p>
        <strong>{promise}</strong>
      </p>
      <ol>
        {rest.filter(isMove).map((line) => <li key={line}>{line.replace(/^\S+ /, "")}</li>)}
      </ol>
      <p class="quiet">{rest.filter((line) => !isMove(line)).join(" ")}</p>
    </div>
  );
}

/** Nothing, where the posting was removed. */
export function Arguments({ steps }: { steps?: readonly PostedStep[] }): JSX.Element | null {
  if (!steps) return null;
  const sent = Object.fromEntries(steps.map((step) => [step.name, step.with]));
  return (
    <details class="arguments">
      <summary>What each site is sent</summary>
      <pre>{stringify(sent, { lineWidth: 0 })}</pre>
    </details>
  );
}
