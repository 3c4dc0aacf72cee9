import type { JSX } from "preact";
import { isDefault, type Leaving, RoleEnd } from "../../protocol/mission/facts.ts";
import type { PostedRole } from "../../protocol/mission/posting_schema.ts";
import { signsAskedFor } from "../../protocol/mission/sign_of_life.ts";
import { describeUsage } from "../../protocol/mission/usage.ts";
import type { MissionView, RoleView } from "../../protocol/mission/view.ts";
import { Agent } from "../agent.tsx";
import { counted, When } from "../measures.tsx";
import { StatusTag, Tag } from "../tag.tsx";
import { Attempts } from "./attempts.tsx";
import type { Attempt } from "./attempts_of.ts";
import { Brief, PostedRules } from "./brief.tsx";
import { SIGNS_FROM_PAGE } from "../desk/terms.tsx";
import { Graph } from "./graph.tsx";
import { shownStatus } from "./role_status.ts";
import { Section } from "./section.tsx";
import { StrengthKey, Verdicts } from "./verdicts.tsx";

const LEAVING_WORDS: Readonly<Record<Leaving, string>> = {
  silent: "defaulted: went silent",
  attempts: "defaulted: used up its attempts",
  rejected: "rejected by the reviewer",
  released: "released the role",
};

export function Roles({ view, attempts }: Omit<RoleProps, "role">): JSX.Element {
  const signs = signsAskedFor(view.posting);
  return (
    <Section title="Roles">
      {signs && <p class="notice note">{signs} {SIGNS_FROM_PAGE}</p>}
      {view.roles.length > 1 && <Graph view={view} />}
      <div class="cards">
        {view.roles.map((role, index) => (
          <Role
            key={role.name}
            view={view}
            role={role}
            attempts={attempts.filter((each) => each.role === role.name)}
            posted={view.posting.roles[index]!}
          />
        ))}
      </div>
      <StrengthKey checks={view.roles.flatMap(({ checks }) => checks)} />
    </Section>
  );
}

interface RoleProps {
  readonly view: MissionView;
  readonly role: RoleView;
  readonly attempts: readonly Attempt[];
}

function Role({ view, role, attempts, posted }: RoleProps & { posted: PostedRole }): JSX.Element {
  const status = shownStatus(role.status, view.ending !== undefined);
  return (
    <article class="card stack role" id={`role-${role.name}`}>
      <div class="heading">
        <h3>{role.name}</h3>
        <StatusTag status={status} />
      </div>
      <p class="quiet">
        {counted(role.points, "point")} · {posted.skills.join(", ")}
        {posted.after.length > 0 && ` · after ${posted.after.join(", ")}`}
        {role.deadline !== undefined && !view.ending &&
          [" · until ", <When key="until" at={role.deadline} />]}
      </p>
      <Brief role={posted} />
      <Holders {...{ view, role, attempts }} />
      <Verdicts checks={role.checks} over={RoleEnd.safeParse(status).success} />
      <PostedRules role={posted} />
    </article>
  );
}

function Holders({ view, role: { tenures, holder }, attempts }: RoleProps): JSX.Element {
  if (tenures.length === 0) {
    if (view.ending) return <p>Nobody held it.</p>;
    return (
      <p>{holder ? ["Drafted for ", <Agent key="holder" id={holder} />] : "No holder yet."}</p>
    );
  }
  return (
    <ol class="lines" aria-label="Holders">
      {tenures.map(({ agent, attempts: made, left, usage }, index) => (
        <li key={index}>
          <Agent id={agent} /> {index > 0 && <Tag tone="active">replacement</Tag>}{" "}
          {left && <Tag tone={isDefault(left) ? "bad" : "plain"}>{LEAVING_WORDS[left]}</Tag>}{" "}
          <span class="quiet word">· {counted(made, "attempt")}</span>
          {usage && <p class="quiet">{describeUsage(usage)}</p>}
          <Attempts view={view} attempts={attempts.filter(({ holder }) => holder === index)} />
        </li>
      ))}
    </ol>
  );
}
