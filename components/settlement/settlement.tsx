import type { JSX } from "preact";
import type { Event } from "../../protocol/mission/chain.ts";
import type { MissionView } from "../../protocol/mission/view.ts";
import { breachesOf } from "../../protocol/settlement/account.ts";
import type { SettlementRecord } from "../../protocol/settlement/settling.ts";
import { Section } from "../mission/section.tsx";
import { Tag } from "../tag.tsx";
import { Journal } from "./journal.tsx";
import { Arguments, Guarantee } from "./plan.tsx";
import { EFFECT_TONES, OUTCOMES } from "./words.ts";

type Step = SettlementRecord["steps"][number];

/** A mission's plan, and what came of it. Sites are named and never linked or loaded. */
export function Settlement(
  { view, events }: { view: MissionView; events: readonly Event[] },
): JSX.Element | null {
  const { body } = events[0]!.command.payload;
  const plan = body.type === "post" && body.terms.settlement;
  if (!plan || !view.settlement) return null;
  const { steps, plan: digest } = view.settlement;
  return (
    <Section title="Settlement">
      <Outcome view={view} record={view.settlement} />
      <div class="card stack deed">
        <Guarantee plan={plan} />
        <ol class="lines signers" aria-label="Where each step stands">
          {steps.map((step) => <Standing key={step.name} step={step} />)}
        </ol>
        <Arguments steps={view.posting.settlement?.steps} />
        <p class="hint">
          Plan <code class="digest">{digest}</code>
        </p>
      </div>
      <Journal mission={view.id} events={events} />
    </Section>
  );
}

function Outcome({ view, record }: { view: MissionView; record: SettlementRecord }): JSX.Element {
  const [tone, name, meaning] = view.ending
    ? OUTCOMES[record.outcome]
    : view.status !== "settling"
    ? ["plain", "Planned", "It can begin once every role is accepted, and a person consents."]
    : record.outcome === "not_started"
    ? ["active", "Waiting for consent", "No site is told to act until the requester accepts."]
    : ["active", "Not finished", "If it stopped here, the outcome would be in doubt."];
  return (
    <div id="outcome" class={`notice ${tone}`}>
      <p>
        <strong>{name}.</strong> {meaning}
      </p>
      {breachesOf(record).map((breach) => <p key={breach}>{breach}</p>)}
    </div>
  );
}

function Standing({ step }: { step: Step }): JSX.Element {
  const { name, site, kind, effect, unanswered, broke } = step;
  return (
    <li class="bar">
      <div>
        <b>{name}</b> {kind === "irreversible" && <Tag tone="note">point of no return</Tag>}
        <p class="quiet">{kind} · {site}</p>
      </div>
      <div class="row standing">
        {effect && <Tag tone={broke ? "plain" : EFFECT_TONES[effect]}>{effect}</Tag>}{" "}
        {unanswered && <Tag tone="bad">no answer to {unanswered}</Tag>}{" "}
        {broke && <Tag tone="bad">broke its word</Tag>}
        {!effect && !unanswered && <Tag>not called</Tag>}
      </div>
    </li>
  );
}
