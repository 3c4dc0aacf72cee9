import type { JSX } from "preact";
import type { Receipt as Statement } from "../../protocol/receipt/receipt.ts";
import { apiAddress } from "../addresses.ts";
import { Agent } from "../agent.tsx";
import { When } from "../measures.tsx";
import { DrillTag, StatusTag } from "../tag.tsx";
import { Entry, Section } from "./section.tsx";

export function Receipt({ receipt }: { receipt: Statement }): JSX.Element {
  const { mission, outcome, drill, closedAt, events, roles } = receipt.predicate;
  const dossier = `${mission}.dossier.json`;
  return (
    <Section title="Receipt">
      <div class="card">
        <dl class="facts">
          <Entry term="Outcome">
            <StatusTag status={outcome} /> <DrillTag drill={drill} />
          </Entry>
          <Entry term="Closed">
            <When at={closedAt} />
          </Entry>
          <Entry term="Events">{events}</Entry>
          {roles.length > 0 && (
            <Entry term="Points">
              {roles.map(({ role, holders, earned, points }) => (
                <p key={role}>
                  {role}: {earned} of {points}
                  {earned > 0 && [" to ", <Agent key="to" id={holders.at(-1)!.agent} />]}
                </p>
              ))}
            </Entry>
          )}
          <Entry term="Chain's head">
            <code>sha256:{receipt.subject[0]!.digest.sha256}</code>
          </Entry>
        </dl>
        <p>
          Download{" "}
          <a href={apiAddress(mission, "receipt")} download={`${mission}.receipt.json`}>
            the signed receipt
          </a>, or <a href={apiAddress(mission, "dossier")} download={dossier}>the dossier</a>{" "}
          to check all of this offline with <code>guildhall audit FILE</code>.
        </p>
      </div>
    </Section>
  );
}
