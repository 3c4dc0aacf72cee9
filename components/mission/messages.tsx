import type { JSX } from "preact";
import type { MessageView } from "../../protocol/mission/view.ts";
import { Agent } from "../agent.tsx";
import { When } from "../measures.tsx";
import { Prose } from "../prose.tsx";
import { Tag } from "../tag.tsx";
import { Section } from "./section.tsx";

export function Messages({ messages }: { messages: readonly MessageView[] }): JSX.Element | null {
  if (messages.length === 0) return null;
  return (
    <Section title="Messages">
      <ol class="cards">
        {messages.map(({ seq, at, agent, kind, role, text }) => (
          <li key={seq} id={`message-${seq}`} class="card message">
            <p>
              <Agent id={agent} /> {kind !== "message" && <Tag>{kind}</Tag>}{" "}
              <span class="quiet">
                {role && `on ${role} · `}
                <When at={at} />
              </span>
            </p>
            <Prose text={text} />
          </li>
        ))}
      </ol>
    </Section>
  );
}
