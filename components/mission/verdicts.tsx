import type { JSX } from "preact";
import type { RoleView } from "../../protocol/mission/view.ts";
import type { Reason, Strength } from "../../protocol/rules/rule.ts";
import { Agent } from "../agent.tsx";
import { StatusTag } from "../tag.tsx";

const STRENGTH_WORDS: Readonly<Record<Strength, string>> = {
  recomputed: "Anyone can confirm it offline, from the dossier",
  attested: "A named party signs that it saw it",
  judged: "A named party signs its opinion",
};

export function Verdicts({ checks }: { checks: RoleView["checks"] }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {["Output", "Rule", "Strength", "Verdict"].map((name) => (
            <th key={name} scope="col">{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {checks.map(({ output, index, rule, strength, by, status, code }) => (
          <tr key={`${output} ${index}`}>
            <td dir="auto">{output}</td>
            <td class="word">{rule}</td>
            <td>
              <span class="word" title={STRENGTH_WORDS[strength]}>{strength}</span>
              {strength !== "recomputed" && [" by ", <Agent key="by" id={by} />]}
            </td>
            <td>
              <StatusTag status={status} /> {status === "fail" && <code>{code}</code>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Reasons({ reasons }: { reasons: readonly Reason[] }): JSX.Element {
  return (
    <div class="reasons">
      <h4>Why the last attempt failed</h4>
      <ul>
        {reasons.map(({ message, ...details }, index) => (
          <li key={index}>
            <p class="prose" dir="auto">{message}</p>
            <p class="quiet">
              {Object.entries(details).map(([name, value]) => `${name}: ${value}`).join(" · ")}
            </p>
          </li>
        ))}
      </ul>
    </div>
  );
}
