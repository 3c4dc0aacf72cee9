import type { ComponentChildren, JSX } from "preact";
import { type FormAction, guideTo } from "../../protocol/manifest/steps.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { When } from "../measures.tsx";
import { RunnerNotice } from "./act.tsx";
import { Cancel } from "./forms/cancel.tsx";
import { Grant } from "./forms/grant.tsx";
import { Pick } from "./forms/pick.tsx";
import type { DeskProps, FormProps, View } from "./forms/props.ts";
import { Review } from "./forms/review.tsx";
import { Say } from "./forms/say.tsx";
import { Accept } from "./forms/sign.tsx";

const FORMS: Record<FormAction, (props: FormProps) => ComponentChildren> = {
  select: Pick,
  accept: Accept,
  review: Review,
  settle: Settle,
  say: Say,
  grant: Grant,
  cancel: Cancel,
};

/** The steps that are offered although nobody waits for them. */
const OPTIONAL: readonly Step["action"][] = ["say", "grant", "cancel"] satisfies FormAction[];

/** What is due from this browser's agent, and then what else it may do. */
export function Duties(props: DeskProps): JSX.Element | null {
  const { view } = props;
  const due = view.next.filter(({ duty }) => duty);
  const others = view.next.filter(({ action, duty }) => !duty && OPTIONAL.includes(action));
  if (view.requester !== props.agent && due.length + others.length === 0) return null;
  return (
    <section class={`card stack desk ${due.length > 0 ? "due" : ""}`} aria-label="Your desk">
      <p class="eyebrow" role="status">
        Your desk ·{" "}
        {due.length > 0 ? "the party is waiting for you" : "nothing is due from you now"}
      </p>
      {due.map((step) => (
        <div key={`${step.action} ${step.role}`} class="stack">
          <div class="bar">
            <h2>{titleOf(view, step)}</h2>
            {step.deadline && (
              <span class="quiet">
                By <When at={step.deadline} />
              </span>
            )}
          </div>
          <HowTo step={step} {...props} />
        </div>
      ))}
      <div class="others">
        {others.map((step) => (
          <details key={step.action} name="desk">
            <summary>{titleOf(view, step)}</summary>
            <HowTo step={step} {...props} />
          </details>
        ))}
      </div>
    </section>
  );
}

function titleOf({ id, pact }: View, step: Step): string {
  const countered = pact?.proposer !== undefined;
  return guideTo(step.action).meaning({ ...step, mission: id, countered });
}

function HowTo(props: FormProps): JSX.Element {
  const { action } = props.step;
  const { page, tool } = guideTo(action);
  switch (page) {
    case "form": {
      const Form = FORMS[action as FormAction];
      return <Form {...props} />;
    }
    case "agent":
      return (
        <p class="quiet">
          Your browser's agent does this, with <code>{tool}</code>.
        </p>
      );
    case "runner":
      return <RunnerNotice />;
  }
}

function Settle({ settle }: DeskProps): ComponentChildren {
  return settle ?? (
    <p class="notice note">
      This hall has WebMCP off, so its pages cannot reach a site. Cancel, and post and settle from
      the command line.
    </p>
  );
}
