import { GuildError } from "../../../protocol/errors.ts";
import { define } from "../../(_shared)/define.ts";
import { originOf } from "../../(_shared)/origin.ts";
import { cookieOf, redirect, setCookie } from "../../(_shared)/sign_in.ts";

export const handler = define.handlers({
  async GET(ctx) {
    const { githubSignIn, owners } = ctx.state.instance;
    const [state, verifier] = cookieOf(ctx, "github")?.split(".") ?? [];
    if (!state || !verifier) {
      throw new GuildError(
        "not_signed_in",
        "This sign-in was not begun in this browser, or took too long.",
        {
          next: "Begin again from the account page.",
        },
      );
    }
    const account = await githubSignIn.finish(ctx.url, `${originOf(ctx)}/auth/github/callback`, {
      state,
      verifier,
    });
    const session = cookieOf(ctx, "session");
    const { secret } = await owners.signInGitHub(
      account,
      session ? await owners.signedIn(session) : undefined,
    );
    return redirect("/account", setCookie(ctx, "session", secret), setCookie(ctx, "github", ""));
  },
});
