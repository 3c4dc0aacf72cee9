import type { ComponentChildren, JSX } from "preact";
import { type FormAction, guideTo } from "../../protocol/manifest/steps.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { When } from "../measures.tsx";
import { RunnerNotice } from "./act.tsx";
import { Apply } from "./forms/apply.tsx";
import { Cancel } from "./forms/cancel.tsx";
import { Claim } from "./forms/claim.tsx";
import { Decline } from "./forms/decline.tsx";
import { Deliver } from "./forms/deliver.tsx";
import { Grant } from "./forms/grant.tsx";
import { Pick } from "./forms/pick.tsx";
import type { DeskProps, FormProps, View } from "./forms/props.ts";
import { Release } from "./forms/release.tsx";
import { Review } from "./forms/review.tsx";
import { Say } from "./forms/say.tsx";
import { Sign } from "./forms/sign.tsx";
import { Withdraw } from "./forms/withdraw.tsx";
import { HelperStatus } from "./helper_status.tsx";

const FORMS: Record<FormAction, (props: FormProps) => ComponentChildren> = {
  apply: Apply,
  withdraw: Withdraw,
  claim: Claim,
  submit: Deliver,
  release: Release,
  select: Pick,
  decline: Decline,
  accept: Sign,
  review: Review,
  settle: Settle,
  say: Say,
  grant: Grant,
  cancel: Cancel,
};

/** What is due from this browser's agent, the roles that it could take, and then all else. */
export function Duties(props: DeskProps): JSX.Element {
  const { view, agent } = props;
  const hasApplied = view.applicants.some((each) => each.agent === agent);
  const [application, ...alike] = view.next.filter(({ action }) => action === "apply");
  const steps = view.next.filter((step) =>
    step.action === "apply"
      ? step === application && (!hasApplied || alike.length > 0)
      : step.duty || guideTo(step.action).page === "form"
  );
  const isLaidOut = ({ action, duty }: Step): boolean =>
    duty || action === "claim" || (action === "apply" && !hasApplied);
  const others = steps.filter((step) => !isLaidOut(step));
  const titleOf = (step: Step): string =>
    step === application && alike.length > 0
      ? hasApplied ? "Change your application" : "Apply for a role"
      : meaningOf(view, step);
  return (
    <>
      <HelperStatus {...props} />
      {steps.filter(isLaidOut).map((step) => (
        <div key={keyOf(step)} class="stack">
          <div class="bar">
            <h2>{titleOf(step)}</h2>
            {step.deadline && (
              <span class="quiet">
                By <When at={step.deadline} />
              </span>
            )}
          </div>
          <HowTo step={step} {...props} />
        </div>
      ))}
      <div class="others" hidden={others.length === 0}>
        {others.map((step) => (
          <details key={keyOf(step)} name="desk">
            <summary>{titleOf(step)}</summary>
            <HowTo step={step} {...props} />
          </details>
        ))}
      </div>
    </>
  );
}

function keyOf({ action, role }: Step): string {
  return `${action} ${role}`;
}

function meaningOf({ id, pact }: View, step: Step): string {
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
