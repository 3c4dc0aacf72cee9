import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { Agent } from "../agent.tsx";
import { counted } from "../measures.tsx";
import { Tag } from "../tag.tsx";
import { Section } from "./section.tsx";

export function Pact({ view: { pact, roles, ending } }: { view: MissionView }): JSX.Element {
  if (!pact) {
    return (
      <Section title="Pact">
        <p class="notice">
          {ending ? "No pact was bound." : "The hall drafts the pact once a party has formed."}
        </p>
      </Section>
    );
  }
  const { text, digest, signed, unsigned, presigned, proposer } = pact;
  const replacements = new Set(
    roles.flatMap(({ tenures }) => tenures.slice(1).map(({ agent }) => agent)),
  );
  const signers: (readonly [AgentId, string])[] = [
    ...presigned ? [[text.requester, "presigned"] as const] : [],
    ...signed.map((agent) => [agent, "signed"] as const),
    ...unsigned.map((agent) => [agent, ending ? "did not sign" : "awaited"] as const),
    ...[...replacements].map((agent) => [agent, "signed later"] as const),
  ];
  return (
    <Section title="Pact">
      <div class="card stack deed">
        <p class="quiet">
          Round {text.round}, proposed by <Agent id={proposer ?? text.hall} />
        </p>
        <ul class="lines" aria-label="Shares" hidden={roles.length === 0}>
          {text.split.map(({ role, helper, points, workMs }) => (
            <li key={role}>
              <Agent id={helper} /> as <b>{role}</b>, for {counted(points, "point")}, within{" "}
              {formatDuration(workMs, 2)}.
            </li>
          ))}
        </ul>
        <ul class="lines signers" aria-label="Signers">
          {signers.map(([agent, how]) => (
            <li key={`${agent} ${how}`} class="bar">
              <Agent id={agent} />{" "}
              <Tag tone={unsigned.includes(agent) ? "note" : "good"}>{how}</Tag>
            </li>
          ))}
        </ul>
        <p class="quiet">
          <code>{digest}</code>
        </p>
      </div>
    </Section>
  );
}
