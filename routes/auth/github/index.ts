import { LIFETIMES_MS } from "../../../actors/hall.ts";
import { define } from "../../(_shared)/define.ts";
import { originOf } from "../../(_shared)/origin.ts";
import { redirect, setCookie } from "../../(_shared)/sign_in.ts";

export const handler = define.handlers({
  async GET(ctx) {
    const { url, state, verifier } = await ctx.state.instance.githubSignIn.begin(
      `${originOf(ctx)}/auth/github/callback`,
    );
    // Kept in the browser that began, so that no other can finish, on whichever instance.
    return redirect(url, setCookie(ctx, "github", `${state}.${verifier}`, LIFETIMES_MS.link));
  },
});
