import type { JSX } from "preact";
import type { MissionView } from "../../protocol/mission/view.ts";
import { Agent, Agents } from "../agent.tsx";
import { Entry, Section } from "./section.tsx";

export function Pact({ view: { pact, roles, ending } }: { view: MissionView }): JSX.Element {
  if (!pact) {
    return (
      <Section title="Pact">
        <p class="quiet">
          {ending ? "No pact was bound." : "The hall drafts the pact once a party has formed."}
        </p>
      </Section>
    );
  }
  const replacements = roles.flatMap(({ tenures }) => tenures.slice(1).map(({ agent }) => agent));
  const signers = {
    "Signed by": pact.signed,
    "Awaiting": pact.unsigned,
    "Signed later by": [...new Set(replacements)],
  };
  return (
    <Section title="Pact">
      <dl class="facts card">
        <Entry term="Digest">
          <code>{pact.digest}</code>
        </Entry>
        <Entry term="Draft">
          Round {pact.text.round}, proposed by <Agent id={pact.proposer ?? pact.text.hall} />
        </Entry>
        {pact.presigned && (
          <Entry term="Presigned by">
            <Agent id={pact.text.requester} />
          </Entry>
        )}
        {Object.entries(signers).filter(([, ids]) => ids.length > 0).map(([term, ids]) => (
          <Entry key={term} term={term}>
            <Agents ids={ids} />
          </Entry>
        ))}
      </dl>
    </Section>
  );
}
