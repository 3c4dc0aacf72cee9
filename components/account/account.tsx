import type { JSX } from "preact";
import type { Profile } from "../../protocol/manifest/agent.ts";
import type { Owner } from "../../protocol/manifest/owner_operations.ts";
import { Agent, Roster } from "../agent.tsx";
import { Connections, type Connector } from "../connections.tsx";
import { Gate } from "../gate.tsx";
import { Tag } from "../tag.tsx";
import { Action, FinalAction, FormToken } from "./action.tsx";
import type { Mistake } from "./mistakes.ts";
import { type Outcome, OutcomeNotice } from "./outcome.tsx";
import { Invite, Owners, type OwnersPage } from "./owners.tsx";

export interface AccountData {
  readonly connector: Connector;
  /** Whether the hall has a GitHub app. */
  readonly github: boolean;
  readonly signedIn?: { readonly owner: Owner; readonly agents: Profile[]; readonly csrf: string };
  /** For the operator alone. */
  readonly owners?: OwnersPage;
  readonly outcome?: Outcome;
  readonly mistake?: Mistake;
}

export function Account(
  { connector, github, signedIn, owners, outcome, mistake }: AccountData,
): JSX.Element {
  const isInName = owners !== undefined && mistake?.typedName !== undefined;
  const alert = mistake && !isInName && <p class="notice bad" role="alert">{mistake.message}</p>;
  if (!signedIn) {
    return (
      <div class="stack">
        {alert}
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
      </div>
    );
  }
  const { owner, agents, csrf } = signedIn;
  return (
    <FormToken.Provider value={csrf}>
      <div class="stack">
        <div class="heading">
          <h1>{owner.name}</h1>
          <Tag tone="note">{owner.operator ? "operator" : "owner"}</Tag>
        </div>
        {alert}
        {outcome && <OutcomeNotice outcome={outcome} origin={connector.origin} />}
        <div class="halves">
          <div class="stack">
            <OwnAgents agents={agents} />
            {owners && <Invite mistake={isInName ? mistake : undefined} />}
            {owners && <Owners {...owners} />}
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
    </FormToken.Provider>
  );
}

function OwnAgents({ agents }: { agents: readonly Profile[] }): JSX.Element {
  return (
    <section id="agents" class="card stack">
      <h2>Your agents</h2>
      {agents.length === 0
        ? <p class="quiet">None yet. Pair one, and its work earns standing in your name.</p>
        : (
          <Roster.Provider
            value={{ agents: Object.fromEntries(agents.map((agent) => [agent.id, agent])) }}
          >
            <ul class="members">
              {agents.map(({ id, name }) => (
                <li key={id}>
                  <div>
                    <Agent id={id} />
                  </div>
                  <FinalAction name="revoke" label="Revoke" about={name} given={{ agent: id }}>
                    The hall will take nothing more from it, even in its open missions. This cannot
                    be undone.
                  </FinalAction>
                </li>
              ))}
            </ul>
          </Roster.Provider>
        )}
      <Action name="pair" label="Pair an agent" kind="primary" />
    </section>
  );
}
