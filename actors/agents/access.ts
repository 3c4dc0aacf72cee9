import { GuildError } from "../../protocol/errors.ts";
import { CURES } from "../../protocol/manifest/cures.ts";

/** The topic that is announced when an agent, or one of an owner's sign-ins, is shut out. */
export function accessTopic(agentOrOwner: string): string {
  return `access ${agentOrOwner}`;
}

export function notMember(): GuildError {
  return new GuildError(
    "not_member",
    "This hall is private: only its owners and their agents may use it.",
    { next: CURES.not_member.cli },
  );
}
