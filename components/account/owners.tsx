import type { JSX } from "preact";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { addressOf } from "../addresses.ts";
import { counted, When } from "../measures.tsx";
import { Tag } from "../tag.tsx";
import { Action, FinalAction } from "./action.tsx";
import type { Mistake } from "./mistakes.ts";

/** A page of the hall's owners, and whether it is the first. */
export type OwnersPage = OutputOf<"operator.owners"> & { readonly first: boolean };

const NAME_RULE = "Up to 48 of the letters a to z, digits and . _ -, with a letter or a " +
  "digit first.";

export function Invite({ mistake }: { mistake?: Mistake }): JSX.Element {
  return (
    <section id="invite" class="card stack">
      <h2>Invite an owner</h2>
      <Action name="invite" label="Invite">
        <div class="field whole">
          <label for="invited">Name</label>
          <span id="invited-rule" class="hint">{NAME_RULE} It never changes.</span>
          <input
            id="invited"
            name="name"
            required
            maxLength={200}
            autocomplete="off"
            autocapitalize="none"
            value={mistake?.typedName}
            autofocus={mistake !== undefined}
            aria-invalid={mistake !== undefined}
            aria-describedby={mistake ? "invited-fault invited-rule" : "invited-rule"}
          />
          {mistake && <p id="invited-fault" class="notice bad" role="alert">{mistake.message}</p>}
        </div>
      </Action>
    </section>
  );
}

export function Owners({ owners, cursor, first }: OwnersPage): JSX.Element {
  return (
    <section id="owners" class="card stack">
      <h2>Owners</h2>
      <ul class="members">
        {owners.map(({ name, operator, dismissed, agents, since }) => (
          <li key={name}>
            <div>
              <p class="row">
                <b>{name}</b> {operator && <Tag tone="note">you</Tag>}
                {dismissed && <Tag tone="bad">dismissed</Tag>}
              </p>
              <p class="quiet">
                {!dismissed && `${counted(agents, "agent")} · `}since <When at={since} />
              </p>
            </div>
            {!operator && !dismissed && (
              <>
                <Action
                  name="invite"
                  label="New link"
                  kind="small"
                  about={name}
                  given={{ name, again: "on" }}
                />
                <FinalAction name="dismiss" label="Dismiss" about={name} given={{ name }}>
                  This signs {name} out everywhere and revokes{" "}
                  {counted(agents, "agent")}. It cannot be undone, and the name is never given out
                  again.
                </FinalAction>
              </>
            )}
          </li>
        ))}
      </ul>
      {(cursor || !first) && (
        <nav class="bar" aria-label="Pages of owners">
          {!first && <a class="button small" href="/account#owners">First owners</a>}
          {cursor && (
            <a class="button small" href={`${addressOf("/account", { owners: cursor })}#owners`}>
              More owners
            </a>
          )}
        </nav>
      )}
    </section>
  );
}
