import type { JSX } from "preact";
import { LIMITS } from "../../protocol/limits.ts";
import type { Event } from "../../protocol/mission/chain.ts";
import type { Fact } from "../../protocol/mission/facts.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { digestOfJson } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { apiAddress, eventAddress, previewAddress } from "../addresses.ts";
import { Agent } from "../agent.tsx";
import { counted } from "../measures.tsx";
import { linesOf } from "./lines.ts";
import { Definition, Section } from "./section.tsx";

const TONES: Partial<Record<Fact["type"], string>> = {
  bound: "gold",
  claimed: "gold",
  closed: "gold",
  vacated: "bad",
  returned: "bad",
  dropped: "bad",
  consented: "gold",
  unwinding: "bad",
};

/** A page of the chain: the newest events, or the page that ends with the event `around`. */
export function Story(
  { view, events, around = Infinity }: {
    view: MissionView;
    events: readonly Event[];
    around?: number;
  },
): JSX.Element {
  const size = LIMITS.pageEvents;
  // Pages are counted back from the head, so that the newest is full.
  const end = events.length - Math.max(0, Math.floor((events.length - 1 - around) / size)) * size;
  const start = Math.max(0, end - size);
  return (
    <Section title="Story">
      <p class="quiet">Each card is one signed event. Turn it over for the evidence.</p>
      {start > 0 && (
        <a href={eventAddress(view.id, start - 1, "story")}>{counted(start, "earlier event")}</a>
      )}
      <ol class="story">
        {events.slice(start, end).map((event) => (
          <Card key={event.seq} event={event} postedAt={view.postedAt} />
        ))}
      </ol>
      {end < events.length && (
        <a href={eventAddress(view.id, end, "story")}>
          {counted(events.length - end, "later event")}
        </a>
      )}
    </Section>
  );
}

function Card({ event, postedAt }: { event: Event; postedAt: number }): JSX.Element {
  const { seq, at, prev, transport, facts, command: { payload, signature } } = event;
  const { mission, signer, body, via } = payload;
  return (
    <li id={`event-${seq}`} class={facts.map(({ type }) => TONES[type]).findLast(Boolean)}>
      <a
        class="knot"
        href={eventAddress(mission, seq, "scene")}
        data-event={seq}
        aria-label={`Show event ${seq} in the scene`}
      >
        {seq}
      </a>
      <details>
        <summary>
          <span class="told">
            {linesOf(event).map((line, index) => (
              <span key={index}>
                {line.map((part, place) =>
                  place % 2 === 0 ? part : <Agent key={place} id={part as AgentId} plain />
                )}
                {" "}
              </span>
            ))}
          </span>
          <span class="quiet word">+{formatDuration(at - postedAt, 2)}</span>
        </summary>
        <dl class="facts evidence">
          <Definition term="Command">
            <code>{body.type}</code>, signed by <Agent id={signer} />
          </Definition>
          {body.type === "submit" && (
            <Definition term="Files">
              {body.outputs.map(({ name, file }) => (
                <p key={name}>
                  <a href={previewAddress(mission, file.digest, name)} dir="auto">{name}</a>
                </p>
              ))}
            </Definition>
          )}
          {body.type === "verdict" && (
            <Definition term="Verdicts">
              {body.results.map(({ output, index, status, code }) => (
                <p key={`${index} ${output}`}>
                  <bdi>{output}</bdi>, rule {index + 1}: {status} <code class="term">{code}</code>
                </p>
              ))}
            </Definition>
          )}
          {body.type === "record" && (
            <Definition term="Statement">
              <p>
                {body.statement.payload.step} is{" "}
                {body.statement.payload.effect}, with its site's signature
              </p>
              <code>{body.statement.signature}</code>
            </Definition>
          )}
          <Definition term="Time">{new Date(at).toISOString()}</Definition>
          <Definition term="Transport">
            {transport}
            {via !== transport && `, declared as ${via}`}
          </Definition>
          <Definition term="Key">
            <code>{signer}</code>
          </Definition>
          <Definition term="Signature">
            <code>{signature}</code>
          </Definition>
          <Definition term="Hash">
            <code>{digestOfJson(event)}</code>
          </Definition>
          {prev && (
            <Definition term="Follows">
              <code>{prev}</code>
            </Definition>
          )}
          <Definition term="Record">
            <a href={apiAddress(mission, "events", { from: seq, limit: 1 })}>
              Event {seq} as JSON
            </a>
          </Definition>
        </dl>
      </details>
    </li>
  );
}
