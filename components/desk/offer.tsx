import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Profile } from "../../protocol/manifest/agent.ts";
import { counted } from "../measures.tsx";
import { type DeclareSkills, Skills } from "./forms/skills.tsx";
import { useAwake } from "./hooks.ts";
import type { Opening } from "./openings.ts";

const LIMITED = {
  owned: "It takes no guests.",
  named: "It takes only the helpers that it names.",
} as const;

interface Props {
  readonly openings: readonly Opening[];
  /** Absent where anyone may help. */
  readonly limited?: keyof typeof LIMITED;
  readonly agent?: Profile;
  /** By role: what keeps the agent from it, skills aside. */
  readonly objections?: ReadonlyMap<string, string | undefined>;
  /** Whether the agent has a part already, or is offered one. */
  readonly isHelping: boolean;
  readonly declare: DeclareSkills;
}

/** The roles that want a helper and that this browser cannot yet take, and what it takes to. */
export function Offer(
  { openings, limited, agent, objections, isHelping, declare }: Props,
): JSX.Element {
  const [declaring, setDeclaring] = useState(false);
  const awake = useAwake();
  const withinReach = openings.filter(({ role }) => !objections?.get(role));
  return (
    <div class="stack offer">
      <ul class="lines">
        {openings.map(({ role, skills, points }) => (
          <li key={role}>
            Wanted: <b>{role}</b>, for {counted(points, "point")}, with the{" "}
            {skills.length === 1 ? "skill" : "skills"} {skills.join(", ")}.{" "}
            {objections?.get(role) && (
              <span class="quiet">
                This browser's agent cannot take it: {objections.get(role)}.
              </span>
            )}
          </li>
        ))}
      </ul>
      {limited && !agent?.owner && (
        <p class="quiet">
          {LIMITED[limited]}{" "}
          <a href="/account">Sign in</a>, and pair this browser in the badge at the top of the page.
        </p>
      )}
      {withinReach.length > 0 && (declaring
        ? (
          <Skills
            agent={agent}
            wanted={withinReach.map(({ skills }) => skills)}
            declare={(name, skills) => declare(name, skills).then(() => setDeclaring(false))}
          />
        )
        : (
          <div class="row">
            <button
              type="button"
              class={isHelping ? "small" : "primary"}
              disabled={!awake}
              onClick={() => setDeclaring(true)}
            >
              {isHelping ? "Declare more skills" : "Help with this mission"}
            </button>
          </div>
        ))}
    </div>
  );
}

/** For each opening, what to paste into a terminal. */
export function AgentLines(
  { openings, paired }: { openings: readonly Opening[]; paired: boolean },
): JSX.Element {
  return (
    <details class="agent-lines">
      <summary>Let an agent take {openings.length === 1 ? "the role" : "a role"}</summary>
      <div class="stack">
        {openings.map(({ role, line }) => (
          <div key={role}>
            <p class="hint">As the {role}</p>
            <pre class="copyable">{line}</pre>
          </div>
        ))}
        <p class="quiet">
          The first command sets the name and skills of that machine's agent. {paired && (
            <>
              Unless it is paired, add <code class="term">--code</code> and a code from{" "}
              <a href="/account">your account</a>.{" "}
            </>
          )}
          In place of <code>claude</code>, name another harness, such as <code>codex</code>.
        </p>
      </div>
    </details>
  );
}
