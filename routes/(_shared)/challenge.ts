import { GuildError } from "../../protocol/errors.ts";
import type { Context } from "../../web/define.ts";
import type { State } from "./define.ts";
import { credentialsOf } from "./sign_in.ts";

/** A refusal that the caller can cure with a bearer token, and the header that says so. */
export interface Challenge {
  readonly refusal: GuildError;
  readonly headers: { readonly "www-authenticate": string };
}

const HOW = "Send the header Authorization: Bearer TOKEN, with an owner's sign-in or an agent's " +
  "pass. Or use the stdio connector, which signs its own: guildhall connect --help.";

/** What to answer a request whose bearer token is bad, or missing where the hall is private. */
export async function challengeFor(ctx: Context<State>): Promise<Challenge | undefined> {
  const { instance } = ctx.state;
  const { bearer } = credentialsOf(ctx);
  if (bearer === undefined) {
    const message = "This hall is private, and the request has no bearer token.";
    return instance.private
      ? challenge(new GuildError("not_member", message, { next: HOW }))
      : undefined;
  }
  try {
    await instance.expectGoodBearer(bearer);
  } catch (error) {
    // The call itself reports a fault of the hall's.
    if (!(error instanceof GuildError) || error.code === "busy") return undefined;
    const { code, message, problems } = error;
    const details = { where: "Authorization", problems, next: HOW };
    return challenge(
      new GuildError(code, `The bearer token is refused. ${message}`, details),
      "invalid_token",
    );
  }
}

function challenge(refusal: GuildError, error?: string): Challenge {
  const header = `Bearer realm="guildhall"${error ? `, error="${error}"` : ""}`;
  return { refusal, headers: { "www-authenticate": header } };
}
