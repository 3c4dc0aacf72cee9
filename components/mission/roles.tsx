import type { JSX } from "preact";
import { stringify } from "yaml";
import { isDefault, type Leaving } from "../../protocol/mission/facts.ts";
import type { PostedRole } from "../../protocol/mission/posting_schema.ts";
import { signsAskedFor } from "../../protocol/mission/sign_of_life.ts";
import { describeUsage } from "../../protocol/mission/usage.ts";
import type { MissionView, RoleView } from "../../protocol/mission/view.ts";
import { Agent } from "../agent.tsx";
import { counted, When } from "../measures.tsx";
import { StatusTag, Tag } from "../tag.tsx";
import { Graph } from "./graph.tsx";
import { Section } from "./section.tsx";
import { Reasons, StrengthKey, Verdicts } from "./verdicts.tsx";

const LEAVING_WORDS: Readonly<Record<Leaving, string>> = {
  silent: "defaulted: went silent",
  attempts: "defaulted: used up its attempts",
  rejected: "rejected by the reviewer",
  released: "released the role",
};

export function Roles({ view }: { view: MissionView }): JSX.Element {
  const signs = signsAskedFor(view.posting);
  return (
    <Section title="Roles">
      {signs && <p class="notice note">{signs} This page gives none by itself.</p>}
      {view.roles.length > 1 && <Graph view={view} />}
      <div class="cards">
        {view.roles.map((role, index) => (
          <Role key={role.name} role={role} posted={view.posting.roles[index]!} />
        ))}
      </div>
      <StrengthKey checks={view.roles.flatMap(({ checks }) => checks)} />
    </Section>
  );
}

function Role({ role, posted }: { role: RoleView; posted: PostedRole }): JSX.Element {
  return (
    <article class="card stack role" id={`role-${role.name}`}>
      <div class="heading">
        <h3>{role.name}</h3>
        <StatusTag status={role.status} />
      </div>
      <p class="quiet">
        {counted(role.points, "point")} · {posted.skills.join(", ")}
        {posted.after.length > 0 && ` · after ${posted.after.join(", ")}`}
        {role.deadline !== undefined && [" · until ", <When key="until" at={role.deadline} />]}
      </p>
      <Holders role={role} />
      <Verdicts checks={role.checks} />
      {role.submission?.reasons && <Reasons reasons={role.submission.reasons} />}
      <details>
        <summary>The brief and the rules, as posted</summary>
        <div class="stack">
          {posted.brief && <p class="prose" dir="auto">{posted.brief}</p>}
          <pre>{stringify(Object.fromEntries(posted.outputs.map(({ name, rules }) => [name, rules])))}</pre>
        </div>
      </details>
    </article>
  );
}

function Holders({ role: { tenures, holder } }: { role: RoleView }): JSX.Element {
  if (tenures.length === 0) {
    return (
      <p>{holder ? ["Drafted for ", <Agent key="holder" id={holder} />] : "No holder yet."}</p>
    );
  }
  return (
    <ol class="lines" aria-label="Holders">
      {tenures.map(({ agent, attempts, left, usage }, index) => (
        <li key={index}>
          <Agent id={agent} /> {index > 0 && <Tag tone="active">replacement</Tag>}{" "}
          {left && <Tag tone={isDefault(left) ? "bad" : "plain"}>{LEAVING_WORDS[left]}</Tag>}{" "}
          <span class="quiet word">· {counted(attempts, "attempt")}</span>
          {usage && <p class="quiet">{describeUsage(usage)}</p>}
        </li>
      ))}
    </ol>
  );
}
