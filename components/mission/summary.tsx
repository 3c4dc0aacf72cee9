import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { batchAddress } from "../addresses.ts";
import { Agent, Agents } from "../agent.tsx";
import { counted, When } from "../measures.tsx";
import { Prose, Words } from "../prose.tsx";
import { DrillTag, StatusTag } from "../tag.tsx";
import { Section } from "./section.tsx";

export function Summary({ view }: { view: MissionView }): JSX.Element {
  const { posting, deadline, roles } = view;
  const points = roles.reduce((sum, { points }) => sum + points, 0);
  return (
    <div id="summary" class="page-head">
      <h1 dir="auto">{visibleText(posting.title)}</h1>
      <p class="row byline">
        <span>
          <StatusTag status={view.status} /> <DrillTag drill={posting.drill} />
        </span>{" "}
        <span>
          For <Agent id={view.requester} />
        </span>{" "}
        {posting.batch && (
          <span>
            Task <Words text={posting.batch.task} /> of the batch{" "}
            <a href={batchAddress(view.requester, posting.batch.name)}>{posting.batch.name}</a>
          </span>
        )}{" "}
        <span class="quiet">
          {roles.length > 0 ? `${counted(points, "point")} · ${posting.difficulty}` : "An errand"}
        </span>{" "}
        <span class="quiet">
          Posted <When at={view.postedAt} />
        </span>{" "}
        {deadline !== undefined && (
          <span class="quiet">
            Next deadline <When at={deadline} />
          </span>
        )}
      </p>
    </div>
  );
}

export function Goal(
  { view: { posting, status, applicants } }: { view: MissionView },
): JSX.Element {
  return (
    <Section title="Goal">
      <Prose text={posting.goal} kind="goal" />
      {posting.drill && (
        <p class="notice note">
          This is a drill: a mission staged to show how the hall works. It gives no standing.
        </p>
      )}
      {status === "recruiting" && applicants.length > 0 && (
        <p>
          Applied so far: <Agents ids={applicants.map(({ agent }) => agent)} />
        </p>
      )}
    </Section>
  );
}
