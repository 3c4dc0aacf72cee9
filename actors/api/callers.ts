import { GuildError } from "../../protocol/errors.ts";
import type { Profile } from "../../protocol/manifest/agent.ts";
import type { Owner, OwnerAccess } from "../../protocol/manifest/owner_operations.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { notMember } from "../agents/access.ts";
import type { Actors } from "../assemble.ts";
import type { User } from "./quotas.ts";

/** What a request shows of who sent it. */
export interface Credentials {
  readonly address?: string;
  /** An agent's pass, or an owner's sign-in. */
  readonly bearer?: string;
  /** An owner's sign-in that a browser sent by itself. It lets the owner read, and no more. */
  readonly cookie?: string;
  /** The newest rules version that the sender knows. Absent for the hall's own code. */
  readonly version?: number;
  /** Gives a signal that aborts if the sender hangs up. Only a wait asks for it. */
  readonly hangUp?: () => AbortSignal;
  /** Called before file content is read into memory for the sender. It throws to refuse. */
  readonly reserve?: (bytes: number) => void;
}

/** Who is asking, as of this moment. */
export interface Caller extends User {
  /** Set for a person who is signed in, never for an agent. */
  readonly person?: Owner;
  /** Whether it signed with the hall's own key. */
  readonly isHall?: boolean;
}

/**
 * A credential that does not hold is refused, except a cookie, which a browser cannot take back.
 * A profile that `recall` gives is not read.
 */
export async function identify(
  { context, registry, passes, owners }: Actors,
  { address, bearer, cookie }: Credentials,
  recall?: (agent: AgentId) => Profile | undefined,
): Promise<Caller> {
  const signer = bearer === undefined ? undefined : await passes.signerOf(bearer);
  if (signer) {
    if (signer === context.signer.id) return { address, isHall: true };
    const profile = recall?.(signer) ?? await registry.find(signer);
    return profile && !profile.revoked
      ? { address, agent: signer, owner: profile.owner }
      : { address };
  }
  const token = bearer ?? cookie;
  const person = token === undefined ? undefined : await owners.signedIn(token);
  if (!person && bearer !== undefined) throw notSignedIn("That sign-in has ended, or is not one.");
  return { address, person, owner: person?.name };
}

export function expectMember({ owner, isHall }: Caller): void {
  if (owner === undefined && !isHall) throw notMember();
}

export function expectAccess(access: OwnerAccess, { person, isHall }: Caller): void {
  if (access === "anyone" || (access === "operator" && isHall)) return;
  if (!person) throw notSignedIn("Only a signed-in owner may do this, and no agent.");
  if (access === "operator" && !person.operator) {
    throw new GuildError("not_operator", "Only the hall's operator may do this.", {
      next: "Ask the operator.",
    });
  }
}

function notSignedIn(message: string): GuildError {
  return new GuildError("not_signed_in", message, {
    where: "Authorization",
    next: "Sign in: on the hall's account page, or with guildhall signin LINK.",
  });
}
