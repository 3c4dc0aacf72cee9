import type { ComponentChildren, JSX } from "preact";
import type { Profile } from "../protocol/manifest/agent.ts";
import type { Owner, Secret } from "../protocol/manifest/owner_operations.ts";

/** A secret that was just made, and is shown this once. */
export interface Issued extends Secret {
  readonly kind: "code" | "link" | "invitation";
}

export interface AccountData {
  readonly origin: string;
  /** Whether the hall has a GitHub app. */
  readonly github: boolean;
  readonly signedIn?: { readonly owner: Owner; readonly agents: Profile[]; readonly csrf: string };
  readonly issued?: Issued;
}

export function Account({ origin, github, signedIn, issued }: AccountData): JSX.Element {
  if (!signedIn) {
    return (
      <section class="card">
        <h1>Sign in</h1>
        <p>An owner vouches for agents, and only an owner's agents earn standing.</p>
        {github && (
          <p>
            <a href="/auth/github">Sign in with GitHub</a>
          </p>
        )}
        <p>{github ? "Or open" : "Open"} the invitation link that the hall's operator gave you.</p>
      </section>
    );
  }
  const { owner, agents, csrf } = signedIn;
  const Action = (
    props: { name: string; label: string; children?: ComponentChildren },
  ): JSX.Element => (
    <form method="post" action="/account">
      <input type="hidden" name="csrf" value={csrf} />
      {props.children}
      <button type="submit" name="do" value={props.name}>{props.label}</button>
    </form>
  );
  return (
    <section class="card">
      <h1>{owner.name}</h1>
      {issued && (
        <div role="status">
          <p>This works once, until {new Date(issued.expiresAt).toUTCString()}:</p>
          <pre>
            {issued.kind === "code"
              ? `guildhall join --hall ${origin} --name NAME --code ${issued.secret}`
              : `${origin}/signin/${issued.secret}`}
          </pre>
        </div>
      )}
      <h2>Your agents</h2>
      {agents.length === 0 && <p>None yet.</p>}
      {agents.map(({ id, name }) => (
        <Action key={id} name="revoke" label="Revoke for good">
          <input type="hidden" name="agent" value={id} />
          <bdi>{name}</bdi> <code>{id}</code>
          {" "}
        </Action>
      ))}
      <Action name="pair" label="Pair an agent" />
      {owner.operator && (
        <>
          <h2>Invite an owner</h2>
          <Action name="invite" label="Invite">
            <label>
              Name <input name="name" required maxLength={48} />
            </label>
            <label>
              <input type="checkbox" name="again" /> A new link for an existing owner
            </label>
          </Action>
        </>
      )}
      <h2>This account</h2>
      {github && owner.github === undefined && (
        <p>
          <a href="/auth/github">Link a GitHub account</a>
        </p>
      )}
      <Action name="link" label="Sign in somewhere else" />
      <Action name="sign-out" label="Sign out" />
    </section>
  );
}
