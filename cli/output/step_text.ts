import { guideTo, type StepGuide, type StepSubject } from "../../protocol/manifest/steps.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { draftOf, type Mission } from "../../protocol/mission/state.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";

/** What a step means, and what to type for it. */
export function stepLine(step: Step, about: StepSubject): string {
  const { meaning, cli } = guideTo(step.action);
  return line([meaning, cli], { ...about, ...step });
}

/** Tells somebody who follows a mission that it waits for them. */
export function dutyNotice(mission: Mission, step: Step): string {
  const { id, terms: { settlement } } = mission;
  const { whyDue, meaning, cli, readFirst } = guideTo(step.action);
  const draft = draftOf(mission);
  const about = { mission: id, pact: draft?.digest, countered: draft?.proposer !== undefined };
  return [
    `>> ${line([whyDue ?? meaning, cli], { ...about, ...step })}`,
    ...step.action === "settle" && settlement ? explain(settlement) : [],
    ...readFirst ? [`To see the mission first: guildhall show ${id}`] : [],
  ].join("\n   ");
}

function line(parts: readonly StepGuide["cli"][], subject: StepSubject): string {
  return parts.flatMap((part) => part?.(subject) ?? []).join(": ");
}
