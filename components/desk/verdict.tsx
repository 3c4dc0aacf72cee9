import type { JSX } from "preact";
import type { Problem } from "../../protocol/errors.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import { counted } from "../measures.tsx";
import { RunnerNotice } from "./act.tsx";

type LineProblem = Problem & { readonly line?: number };

interface Props {
  readonly checking: boolean;
  readonly faults?: readonly LineProblem[];
  readonly posting?: Posting;
  readonly warnings?: readonly string[];
  onShow(fault: LineProblem): void;
}

/** What the form's checks have found so far. */
export function DraftVerdict({ checking, faults, posting, warnings, onShow }: Props): JSX.Element {
  const needsRunner = posting?.roles.some(({ outputs }) =>
    outputs.some(({ rules }) => rules.some((rule) => isRun(rule.rule) && !("runner" in rule)))
  );
  return (
    <div class="stack verdict" role="status" aria-busy={checking}>
      {!faults && !posting && (
        <p class={`notice ${checking ? "busy" : ""}`}>
          The mission is checked in this browser as you write, and its files are scanned for
          secrets. Nothing is sent until you post.
        </p>
      )}
      {faults && (
        <div class="notice bad">
          <strong>{counted(faults.length, "fault")} to mend</strong>
          <ul class="lines">
            {faults.map((fault, index) => (
              <li key={index}>
                <button type="button" class="place" onClick={() => onShow(fault)}>
                  {fault.where || "The mission"}
                  {fault.line && !fault.where.startsWith("line ") && `, line ${fault.line}`}
                </button>{" "}
                {fault.message}
              </li>
            ))}
          </ul>
        </div>
      )}
      {posting && (
        <div class="notice good">
          <strong>Ready to post</strong>
          <ul class="lines">
            {posting.roles.map(({ name, points, outputs }) => (
              <li key={name}>
                <b>{name}</b> delivers {outputs.map((output) => output.name).join(", ")} for{" "}
                {counted(points, "point")}, under{" "}
                {counted(outputs.flatMap(({ rules }) => rules).length, "rule")}.
              </li>
            ))}
          </ul>
        </div>
      )}
      {warnings?.map((warning) => <p key={warning} class="notice">{warning}</p>)}
      {needsRunner && <RunnerNotice />}
    </div>
  );
}
