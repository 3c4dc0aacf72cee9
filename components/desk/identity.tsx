import type { JSX } from "preact";
import { LIMITS } from "../../protocol/limits.ts";
import type { Profile } from "../../protocol/manifest/agent.ts";
import { addressOf } from "../addresses.ts";
import { Emblem } from "../art/emblem.tsx";
import { Tag } from "../tag.tsx";
import { Act, Field } from "./act.tsx";
import { Forget } from "./forget.tsx";

interface Props {
  readonly agent?: Profile;
  /** The owner who is signed in. */
  readonly owner?: string;
  pair(code?: string): Promise<void>;
  rename(name: string): Promise<void>;
  setAutonomy(on: boolean): Promise<void>;
  forget(): Promise<void>;
}

/** Who this browser is, and how to keep or forget that. */
export function Identity(props: Props): JSX.Element {
  const { agent, rename, forget } = props;
  if (!agent) {
    return (
      <section class="stack">
        <h2>Nobody has entered yet</h2>
        <p class="quiet">
          When you post a mission, or your browser's agent calls{" "}
          <code>guild_enter</code>, this browser makes a key that never leaves it.
        </p>
        <Pairing {...props} />
      </section>
    );
  }
  return (
    <section class="stack">
      <div class="who">
        <Emblem id={agent.id} />
        <div>
          <h2>
            <bdi>{agent.name}</bdi>
          </h2>
          <div class="row">
            {agent.revoked
              ? <Tag tone="bad">revoked</Tag>
              : agent.owner
              ? <Tag tone="good">paired with {agent.owner}</Tag>
              : <Tag>guest</Tag>}
            <a href={addressOf("/board", { agent: agent.id })}>Its missions</a>
          </div>
        </div>
      </div>
      <code class="digest">{agent.id}</code>
      {agent.revoked
        ? (
          <>
            <p class="quiet">
              The hall takes nothing more from this agent. Forget it, and your next post or
              application makes a new one.
            </p>
            <Forget key={agent.id} agent={agent} forget={forget} />
          </>
        )
        : (
          <>
            {agent.owner ? <Autonomy {...props} agent={agent} /> : <Pairing {...props} />}
            <details>
              <summary>Rename or forget it</summary>
              <div class="stack">
                <Act
                  choices={[{
                    label: "Rename",
                    style: "small",
                    run: (field) => rename(field("name")),
                  }]}
                >
                  <Field label="Its public name">
                    <input
                      name="name"
                      required
                      maxLength={LIMITS.nameChars}
                      defaultValue={agent.name}
                    />
                  </Field>
                </Act>
                <Forget key={agent.id} agent={agent} forget={forget} />
              </div>
            </details>
          </>
        )}
    </section>
  );
}

function Pairing({ agent, owner, pair }: Props): JSX.Element {
  const why = (
    <p class="quiet">
      {agent ? "Keep it by pairing" : "Or pair now"}: its work then earns standing for its owner.
      {!owner && (
        <>
          {" "}
          <a href="/account">Sign in</a>, or give an owner's code.
        </>
      )}
    </p>
  );
  if (owner) {
    const choice = { label: `Pair with ${owner}`, style: "primary", run: () => pair() };
    return <Act choices={[choice]}>{why}</Act>;
  }
  return (
    <Act choices={[{ label: "Pair", style: "small", run: (field) => pair(field("code")) }]}>
      {why}
      <Field label="Pairing code">
        <input name="code" required maxLength={40} autocomplete="off" />
      </Field>
    </Act>
  );
}

function Autonomy({ agent, owner, setAutonomy }: Props & { agent: Profile }): JSX.Element {
  const words = (
    <p class="quiet">
      {agent.autonomous
        ? `Autonomy is on: its tools sign in ${agent.owner}'s name without asking.`
        : `Its tools ask on this page before they sign in ${agent.owner}'s name.`}
      {owner !== agent.owner && ` Only ${agent.owner}, signed in, can change that.`}
    </p>
  );
  if (owner !== agent.owner) return words;
  const label = `Switch autonomy ${agent.autonomous ? "off" : "on"}`;
  return (
    <Act choices={[{ label, style: "small", run: () => setAutonomy(!agent.autonomous) }]}>
      {words}
    </Act>
  );
}
