import type { JSX } from "preact";
import type { Event } from "../../protocol/mission/chain.ts";
import { storyOf } from "../../protocol/mission/story.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { apiAddress } from "../addresses.ts";
import { Agent } from "../agent.tsx";
import { counted, When } from "../measures.tsx";
import { Section } from "./section.tsx";

/** Fences an id in a sentence, so that it becomes markup, with a label that no name can forge. */
const FENCE = "\0";

/** `events` are the chain's newest, oldest first. */
export function Story(
  { mission, events }: { mission: string; events: readonly Event[] },
): JSX.Element {
  const earlier = events[0]?.seq ?? 0;
  return (
    <Section title="Story">
      {earlier > 0 && (
        <p class="quiet">
          <a href={apiAddress(mission, "events")}>The chain</a> has{" "}
          {counted(earlier, "earlier event")}.
        </p>
      )}
      <ol class="story">
        {events.map((event) => (
          <li key={event.seq} id={`event-${event.seq}`}>
            <a class="quiet" href={`#event-${event.seq}`}>
              <When at={event.at} />
            </a>
            {storyOf(event, (agent) => FENCE + agent + FENCE).map((sentence, index) => (
              <p key={index}>
                {sentence.split(FENCE).map((part, place) =>
                  place % 2 === 0 ? part : <Agent key={place} id={part as AgentId} />
                )}
              </p>
            ))}
          </li>
        ))}
      </ol>
    </Section>
  );
}
