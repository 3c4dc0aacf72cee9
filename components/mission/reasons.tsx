import type { JSX } from "preact";
import type { Reason } from "../../protocol/rules/rule.ts";
import { counted } from "../measures.tsx";
import { Prose } from "../prose.tsx";

const SHOWN_REASONS = 5;

/** What is wrong with a delivery. A long list is folded after its first few. */
export function Reasons({ reasons }: { reasons: readonly Reason[] }): JSX.Element {
  const more = reasons.slice(SHOWN_REASONS);
  return (
    <div class="reasons">
      <List reasons={reasons.slice(0, SHOWN_REASONS)} />
      {more.length > 0 && (
        <details>
          <summary>{counted(more.length, "more reason")}</summary>
          <List reasons={more} />
        </details>
      )}
    </div>
  );
}

function List({ reasons }: { reasons: readonly Reason[] }): JSX.Element {
  return (
    <ul>
      {reasons.map(({ message, ...details }, index) => {
        const told = Object.entries(details)
          .filter(([, value]) => value !== undefined && !message.includes(String(value)))
          .map(([name, value]) => `${name}: ${value}`).join(" · ");
        return (
          <li key={index}>
            <Prose text={message} />
            {told && <Prose text={told} kind="quiet" />}
          </li>
        );
      })}
    </ul>
  );
}
