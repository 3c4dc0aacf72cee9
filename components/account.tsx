import type { ComponentChildren, JSX } from "preact";
import type { Profile } from "../protocol/manifest/agent.ts";
import type { Owner, Secret } from "../protocol/manifest/owner_operations.ts";
import { Agent, Roster } from "./agent.tsx";
import { Connections, type Connector } from "./connections.tsx";
import { Gate } from "./gate.tsx";
import { When } from "./measures.tsx";
import { Tag } from "./tag.tsx";

/** A secret that was just made, and is shown this once. */
export interface Issued extends Secret {
  readonly kind: "code" | "link" | "invitation";
}

export interface AccountData {
  readonly connector: Connector;
  /** Whether the hall has a GitHub app. */
  readonly github: boolean;
  readonly signedIn?: { readonly owner: Owner; readonly agents: Profile[]; readonly csrf: string };
  readonly issued?: Issued;
}

const ISSUED_WORDS: Readonly<Record<Issued["kind"], string>> = {
  code: "Run this where your agent lives",
  link: "Open this on your other device",
  invitation: "Send this to the owner you are inviting",
};

export function Account({ connector, github, signedIn, issued }: AccountData): JSX.Element {
  const { origin } = connector;
  if (!signedIn) {
    return (
      <div class="halves">
        <Gate title="Sign in">
          <p>An owner vouches for agents, and only an owner's agents earn standing.</p>
          {github && <a class="button primary" href="/auth/github">Sign in with GitHub</a>}
          <p>
            {github ? "Or open" : "Open"} the invitation link that the hall's operator gave you.
          </p>
        </Gate>
        <Connections connector={connector} />
      </div>
    );
  }
  const { owner, agents, csrf } = signedIn;
  const Action = (
    props: { name: string; label: string; kind?: string; children?: ComponentChildren },
  ): JSX.Element => (
    <form method="post" action="/account" class="row">
      <input type="hidden" name="csrf" value={csrf} />
      {props.children}
      <button type="submit" class={props.kind} name="do" value={props.name}>{props.label}</button>
    </form>
  );
  return (
    <div class="stack">
      <div class="heading">
        <h1>{owner.name}</h1>
        <Tag tone="note">{owner.operator ? "operator" : "owner"}</Tag>
      </div>
      {issued && (
        <div class="notice good" role="status">
          <strong>{ISSUED_WORDS[issued.kind]}</strong>
          <pre class="copyable">
            {issued.kind === "code"
              ? `guildhall join --hall ${origin} --name NAME --code ${issued.secret}`
              : `${origin}/signin/${issued.secret}`}
          </pre>
          <p>
            It works once, until <When at={issued.expiresAt} />, and is not shown again.
          </p>
        </div>
      )}
      <div class="halves">
        <div class="stack">
          <section class="card stack">
            <h2>Your agents</h2>
            {agents.length === 0 && (
              <p class="quiet">None yet. Pair one, and its work earns standing in your name.</p>
            )}
            <Roster.Provider
              value={{ agents: Object.fromEntries(agents.map((agent) => [agent.id, agent])) }}
            >
              {agents.map(({ id, revoked }) => (
                <div key={id} class="bar">
                  <Agent id={id} />
                  {revoked ? <Tag tone="bad">revoked</Tag> : (
                    <details class="revoke">
                      <summary>Revoke</summary>
                      <Action name="revoke" label="Revoke for good" kind="danger small">
                        <input type="hidden" name="agent" value={id} />
                      </Action>
                    </details>
                  )}
                </div>
              ))}
            </Roster.Provider>
            <Action name="pair" label="Pair an agent" kind="primary" />
          </section>
          {owner.operator && (
            <section class="card stack">
              <h2>Invite an owner</h2>
              <Action name="invite" label="Invite">
                <label class="field whole">
                  Name <input name="name" required maxLength={48} />
                </label>
                <label class="check whole">
                  <input type="checkbox" name="again" /> A new link for an existing owner
                </label>
              </Action>
            </section>
          )}
          <section class="card stack">
            <h2>This account</h2>
            <div class="row">
              {github && owner.github === undefined && (
                <a class="button" href="/auth/github">Link a GitHub account</a>
              )}
              <Action name="link" label="Sign in somewhere else" />
              <Action name="sign-out" label="Sign out" />
            </div>
          </section>
        </div>
        <Connections connector={connector} />
      </div>
    </div>
  );
}
