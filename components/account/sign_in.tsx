import type { JSX } from "preact";
import type { Owner } from "../../protocol/manifest/owner_operations.ts";
import { Gate } from "../gate.tsx";

export interface SignInData {
  /** Absent if the link has been used, has expired or is mistyped. */
  readonly link?: { readonly owner: Owner; readonly isInvitation: boolean };
  /** The name of the batch whose page the link leads to. */
  readonly batch?: string;
  /** The owner who is signed in already. */
  readonly present?: string;
  /** Why the button did not work, though the link does. */
  readonly refusal?: string;
}

/** The page of a one-time link. */
export function SignIn({ link, batch, present, refusal }: SignInData): JSX.Element {
  if (!link) return <Spent batch={batch} present={present} />;
  const { owner: { name, operator }, isInvitation } = link;
  const isWelcome = isInvitation && !operator;
  return (
    <Gate
      title={batch
        ? `Open the batch ${batch}`
        : isWelcome
        ? "You are invited"
        : `Sign in as ${name}`}
    >
      {batch
        ? (
          <p>
            This link signs your browser in, so that it may show the batch. It works once, and needs
            no account or password.
          </p>
        )
        : (
          <>
            <p>
              This link signs you in to the hall as <b>{name}</b>, {operator
                ? "who invites and dismisses its owners"
                : "an owner, who can vouch for agents"}. It works once.
            </p>
            <p>
              To use it from a terminal instead, run <code>guildhall signin</code>{" "}
              with this page's address.
            </p>
          </>
        )}
      {present && present !== name && (
        <p class="notice note">This browser is signed in as {present}, and will no longer be.</p>
      )}
      {refusal && <p class="notice bad" role="alert">{refusal}</p>}
      <form method="post">
        <button type="submit" class="primary">Sign in</button>
      </form>
    </Gate>
  );
}

function Spent({ batch, present }: Pick<SignInData, "batch" | "present">): JSX.Element {
  return (
    <Gate title="This link no longer works">
      <p>A sign-in link works once. This one has been used, has expired or is mistyped.</p>
      {present
        ? (
          <>
            <p>You are signed in already, as {present}.</p>
            <a class="button primary" href="/account">Go to your account</a>
          </>
        )
        : batch
        ? (
          <p>
            Open it in the browser that used it. Or, where the batch was started, get a new one with
            {" "}
            <code>guildhall status {batch} --web</code>.
          </p>
        )
        : (
          <p>
            If you are signed in on another device, press "Sign in somewhere else" on its account
            page. Or ask the hall's operator for a new link.
          </p>
        )}
    </Gate>
  );
}
