import type { JSX } from "preact";
import { stringify } from "yaml";
import type { PostedRole } from "../../protocol/mission/posting_schema.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { Prose } from "../prose.tsx";

/** What a role's holder is told in words: its brief, and what a reviewer will look for. */
export function Brief({ role }: { role: PostedRole }): JSX.Element {
  return (
    <>
      {role.brief && <Prose text={role.brief} />}
      <Criteria role={role} />
    </>
  );
}

export function Criteria({ role }: { role: PostedRole }): JSX.Element | null {
  const criteria = role.outputs.flatMap(({ rules }) =>
    rules.flatMap((rule) => rule.rule === "review" ? rule.criteria ?? [] : [])
  );
  if (criteria.length === 0) return null;
  return (
    <div class="criteria">
      <p class="quiet">The reviewer looks for:</p>
      <ul>
        {criteria.map((text, index) => (
          <li key={index}>
            <Prose text={text} />
          </li>
        ))}
      </ul>
    </div>
  );
}

export function PostedRules({ role: { outputs } }: { role: PostedRole }): JSX.Element {
  const rules = Object.fromEntries(outputs.map(({ name, rules }) => [name, rules]));
  return (
    <details>
      <summary>The rules, as posted</summary>
      <pre>{visibleText(stringify(rules))}</pre>
    </details>
  );
}
