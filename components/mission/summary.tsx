import type { JSX } from "preact";
import { ENDING_SENTENCES } from "../../protocol/mission/story.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { Agent, Agents } from "../agent.tsx";
import { When } from "../measures.tsx";
import { DrillTag, StatusTag } from "../tag.tsx";
import { Entry } from "./section.tsx";

export function Summary({ view }: { view: MissionView }): JSX.Element {
  const { posting, applicants, deadline, ending } = view;
  return (
    <div id="summary">
      <div class="heading">
        <h1 dir="auto">{posting.title}</h1>
        <StatusTag status={view.status} /> <DrillTag drill={posting.drill} />
      </div>
      <p class="prose" dir="auto">{posting.goal}</p>
      {posting.drill && (
        <p class="quiet">This is a drill: a mission staged to show how the hall works.</p>
      )}
      <dl class="facts">
        <Entry term="Requester">
          <Agent id={view.requester} />
        </Entry>
        <Entry term="Difficulty">{posting.difficulty}</Entry>
        <Entry term="Posted">
          <When at={view.postedAt} />
        </Entry>
        {deadline !== undefined && (
          <Entry term="Next deadline">
            <When at={deadline} />
          </Entry>
        )}
        {view.status === "recruiting" && applicants.length > 0 && (
          <Entry term="Applicants">
            <Agents ids={applicants.map(({ agent }) => agent)} />
          </Entry>
        )}
        {ending && <Entry term="Ending">{ENDING_SENTENCES[ending]}</Entry>}
      </dl>
    </div>
  );
}
