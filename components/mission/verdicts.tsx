import type { JSX } from "preact";
import type { RoleView } from "../../protocol/mission/view.ts";
import type { Strength } from "../../protocol/rules/rule.ts";
import { Agent } from "../agent.tsx";
import { StatusTag, Tag } from "../tag.tsx";

const STRENGTHS: Readonly<Record<Strength, { pips: number; meaning: string }>> = {
  recomputed: { pips: 3, meaning: "anyone can confirm it offline, from the dossier" },
  attested: { pips: 2, meaning: "a named party signs that it saw it" },
  judged: { pips: 1, meaning: "a named party signs its opinion" },
};

/** Each rule's verdict on the newest submission. Once the role is `over`, none is still to come. */
export function Verdicts(
  { checks, over }: { checks: RoleView["checks"]; over: boolean },
): JSX.Element {
  return (
    <table class="verdicts">
      <thead>
        <tr>
          {["Rule", "Strength", "Verdict"].map((name) => <th key={name} scope="col">{name}</th>)}
        </tr>
      </thead>
      <tbody>
        {checks.map(({ output, index, rule, strength, by, status, code, shown }) => (
          <tr key={`${output} ${index}`}>
            <td>
              <b class="word">{rule}</b>{" "}
              <span class="quiet">
                on <bdi>{output}</bdi>
              </span>
            </td>
            <td>
              <StrengthMark strength={strength} />
              {strength !== "recomputed" && [" by ", <Agent key="by" id={by} />]}
            </td>
            <td>
              {over && status === "pending" ? <Tag>not run</Tag> : <StatusTag status={status} />}
              {" "}
              {status === "fail" && <code class="term">{code}</code>}
              {shown && <p class="quiet">{shown}</p>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** What the strengths among `checks` mean. */
export function StrengthKey({ checks }: { checks: RoleView["checks"] }): JSX.Element {
  return (
    <div class="quiet">
      {[...new Set(checks.map(({ strength }) => strength))].map((strength) => (
        <p key={strength}>
          <StrengthMark strength={strength} />: {STRENGTHS[strength].meaning}.
        </p>
      ))}
    </div>
  );
}

function StrengthMark({ strength }: { strength: Strength }): JSX.Element {
  return (
    <span class="word strength">
      <svg viewBox="0 0 16 12" aria-hidden="true">
        {[0, 1, 2].map((bar) => (
          <rect
            key={bar}
            x={bar * 6}
            y={7 - bar * 3.5}
            width="4"
            height={5 + bar * 3.5}
            rx="1"
            opacity={bar < STRENGTHS[strength].pips ? 1 : 0.25}
          />
        ))}
      </svg>
      {strength}
    </span>
  );
}
