import type { JSX } from "preact";
import { stringify } from "yaml";
import type { Split } from "../../protocol/mission/pact.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import { signsAskedFor } from "../../protocol/mission/sign_of_life.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { type AgentId, shortId } from "../../protocol/trust/keys.ts";
import { Emblem } from "../art/emblem.tsx";
import { Prose, Words } from "../prose.tsx";

export const SIGNS_FROM_PAGE =
  "A holder's browser gives them while the mission's page is open and in view.";

export interface TermsProps {
  readonly posting: Posting;
  readonly digest: string;
  /** Who would sign. */
  readonly agent: AgentId;
  /** Absent until a pact is drafted. */
  readonly split?: Split;
  /** A vacant role that the signer would take. */
  readonly role?: string;
}

/** All that a signature would promise. */
export function Terms({ posting, digest, agent, split, role }: TermsProps): JSX.Element {
  const { title, goal, ...rest } = posting;
  const signs = signsAskedFor(posting);
  return (
    <div class="stack terms">
      <div>
        <p>
          <strong>
            <Words text={title} />
          </strong>
        </p>
        <Prose text={goal} kind="quiet" />
      </div>
      <table>
        <thead>
          <tr>
            <th>Role</th>
            <th>Holder</th>
            <th class="number">Points</th>
            <th class="number">Time</th>
          </tr>
        </thead>
        <tbody>
          {posting.roles.map(({ name, points }, index) => {
            const share = split?.[index];
            const holder = name === role ? agent : share?.helper;
            return (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td title={holder}>
                  {holder && <Emblem id={holder} />}{" "}
                  {holder === agent ? "this agent" : holder ? shortId(holder) : "not yet chosen"}
                </td>
                <td class="number">{share?.points ?? points}</td>
                <td class="number">{formatDuration(share?.workMs ?? posting.time.workMs)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {signs && <p class="notice note">{signs} {SIGNS_FROM_PAGE}</p>}
      <details>
        <summary>Every brief, rule and file</summary>
        <pre>{visibleText(stringify(rest, { lineWidth: 0 }))}</pre>
      </details>
      <p class="hint">
        Digest <code class="digest">{digest}</code>
      </p>
    </div>
  );
}
