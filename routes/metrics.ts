import { GuildError } from "../protocol/errors.ts";
import { utf8 } from "../protocol/text/decode.ts";
import { digestOf } from "../protocol/trust/digest.ts";
import type { Context } from "../web/define.ts";
import { define, type State } from "./(_shared)/define.ts";
import { refusalResponse } from "./(_shared)/http.ts";
import { credentialsOf } from "./(_shared)/sign_in.ts";

const PROXY_HEADERS = ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via"];

export const handler = define.handlers({
  async GET(ctx) {
    if (!await mayRead(ctx)) {
      return refusalResponse(
        new GuildError("not_operator", "Only the hall's operator may read its metrics.", {
          where: "Authorization",
          next: "Send the hall's GUILDHALL_METRICS_TOKEN as a bearer, or sign in as the operator.",
        }),
      );
    }
    return new Response(await ctx.state.instance.health.metrics(), {
      headers: {
        "content-type": "text/plain; version=0.0.4; charset=utf-8",
        "cache-control": "no-store",
      },
    });
  },
});

async function mayRead(ctx: Context<State>): Promise<boolean> {
  const { instance, metricsToken, loopback, proxies, publicUrl } = ctx.state;
  const { bearer, cookie } = credentialsOf(ctx);
  if (metricsToken) {
    // Digests are compared, so that the time taken tells nothing of the token.
    if (digestOf(utf8(bearer ?? "")) === digestOf(utf8(metricsToken))) return true;
  } else {
    // Through a proxy, the whole world comes from loopback.
    const isProxied = proxies > 0 || publicUrl ||
      PROXY_HEADERS.some((name) => ctx.req.headers.has(name));
    if (loopback && !isProxied && !instance.private) return true;
  }
  const signIn = bearer ?? cookie;
  return signIn !== undefined && (await instance.owners.signedIn(signIn))?.operator === true;
}
