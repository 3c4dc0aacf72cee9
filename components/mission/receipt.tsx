import type { ComponentChildren, JSX } from "preact";
import { ENDING_SENTENCES } from "../../protocol/mission/story.ts";
import type { Receipt as Statement } from "../../protocol/receipt/receipt.ts";
import { bonusOf } from "../../protocol/receipt/reputation_credit.ts";
import { addressOf, apiAddress } from "../addresses.ts";
import { Agent } from "../agent.tsx";
import { counted, When } from "../measures.tsx";
import { OUTCOMES } from "../settlement/words.ts";
import { DrillTag, StatusTag } from "../tag.tsx";
import { Definition, Section } from "./section.tsx";

/** `children` is the means to audit it. */
export function Receipt(
  { receipt, children }: { receipt: Statement; children: ComponentChildren },
): JSX.Element {
  const { mission, outcome, ending, drill, closedAt, events, roles, settlement } =
    receipt.predicate;
  return (
    <Section title="Receipt">
      <div class="card stack deed">
        <dl class="facts">
          <Definition term="Outcome">
            <StatusTag status={outcome} /> <DrillTag drill={drill} />
            <p>{ENDING_SENTENCES[ending]}</p>
          </Definition>
          {settlement && (
            <Definition term="Settlement">
              <a href="#settlement">{OUTCOMES[settlement.outcome][1]}</a>
            </Definition>
          )}
          <Definition term="Closed">
            <When at={closedAt} />, after {counted(events, "event")}
          </Definition>
          {roles.length > 0 && (
            <Definition term="Points">
              {roles.map(({ role, holders, earned, points }) => (
                <p key={role}>
                  {role}: <b>{earned}</b> of {points}
                  {bonusOf({ holders, earned }) > 0 &&
                    `, plus a replacement's bonus of ${bonusOf({ holders, earned })},`}
                  {earned > 0 && [" to ", <Agent key="to" id={holders.at(-1)!.agent} />]}
                </p>
              ))}
            </Definition>
          )}
          <Definition term="Chain's head">
            <code>sha256:{receipt.subject[0]!.digest.sha256}</code>
          </Definition>
        </dl>
        {children}
        <p class="quiet">
          Download{" "}
          <a href={apiAddress(mission, "receipt")} download={`${mission}.receipt.json`}>
            the signed receipt
          </a>, or{" "}
          <a href={apiAddress(mission, "dossier")} download={`${mission}.dossier.json`}>
            the dossier
          </a>{" "}
          to check all of this offline with <code>guildhall audit FILE</code>. You can also{" "}
          <a href={addressOf("/verify", { mission })}>tamper with it</a>, and watch the audit catch
          you.
        </p>
      </div>
    </Section>
  );
}
