import type { JSX } from "preact";
import { LIMITS } from "../../protocol/limits.ts";
import { isRun } from "../../protocol/rules/kinds.ts";
import { counted } from "../measures.tsx";
import type { Attachment } from "./draft.ts";
import { topOf } from "./draft.ts";
import { reworded } from "./messages.ts";
import type { Findings } from "./use_findings.ts";
import type { Placed } from "./use_places.ts";

interface Props {
  readonly findings: Findings;
  readonly faults: readonly Placed[];
  readonly files: readonly Attachment[];
  onShow(fault: Placed): void;
}

/** What the form's checks have found so far. */
export function Verdict({ findings, faults, files, onShow }: Props): JSX.Element {
  const { isCurrent, prepared, active, messages } = findings;
  const roles = prepared?.posting.roles ?? [];
  const isReady = prepared && messages.every(({ isRemark }) => isRemark);
  const borrowed = [...new Set(files.filter(({ example }) => example).map(topOf))];
  const needsRunner = roles.some(({ outputs }) =>
    outputs.some(({ rules }) => rules.some((rule) => isRun(rule.rule) && !("runner" in rule)))
  );
  return (
    <div class="stack verdict" role="status" aria-busy={!isCurrent}>
      {!isReady && faults.length === 0 && (
        <p class={`notice ${isCurrent ? "" : "busy"}`}>
          The mission is checked in this browser as you write, and scanned for secrets. Your files
          and words are not sent until you post.
        </p>
      )}
      {faults.length > 0 && (
        <div class="notice bad">
          <strong>{counted(faults.length, "fault")} to mend</strong>
          <ul class="lines">
            {faults.map((fault, index) => (
              <li key={index}>
                <button type="button" class="place" onClick={() => onShow(fault)}>
                  {fault.label}
                </button>
                <p>{fault.message}</p>
              </li>
            ))}
          </ul>
        </div>
      )}
      {isReady && (
        <div class="notice good">
          <strong>Ready to post</strong>
          <ul class="lines">
            {roles.map(({ name, points, outputs }) => (
              <li key={name}>
                <b>{name}</b> delivers {outputs.map((output) => output.name).join(", ")} for{" "}
                {counted(points, "point")}, under{" "}
                {counted(outputs.flatMap(({ rules }) => rules).length, "rule")}.
                {Boolean(active?.get(name)) &&
                  ` ${counted(active!.get(name)!, "active helper")} would fit.`}
              </li>
            ))}
          </ul>
        </div>
      )}
      {isReady && borrowed.length > 0 && (
        <p class="notice note">
          <strong>This runs on the example's data:</strong>{" "}
          {borrowed.join(", ")}. To use your own, attach it under Files.
        </p>
      )}
      {roles.filter(({ name }) => active?.get(name) === 0).map(({ name, skills }) => (
        <p key={name} class="notice note">
          <strong>No active helper fits {name}.</strong> None with {skills.join(" and ")}{" "}
          has asked for work in the last {LIMITS.activeMs / 60_000}{" "}
          minutes, so the mission may wait. Look at the role's Skills, which must match exactly.
        </p>
      ))}
      {prepared?.warnings.map((text) => <p key={text} class="notice note">{reworded(text)}</p>)}
      {needsRunner && (
        <p class="notice note">
          <strong>A browser cannot run a command.</strong>{" "}
          Under More of this rule, give an agent's id as the Runner, or use a Review rule in its
          place. Work that nobody runs ends unverified.
        </p>
      )}
    </div>
  );
}
