import { GuildError } from "../protocol/errors.ts";
import { compressed, mayBeProbe } from "../web/compress.ts";
import { type Context, METHODS } from "../web/define.ts";
import { define, type State } from "./(_shared)/define.ts";
import { refusalResponse, rpcRefusalResponse } from "./(_shared)/http.ts";
import { expectOwnOrigin } from "./(_shared)/origin.ts";
import { addSafetyHeaders } from "./(_shared)/policy.ts";
import { credentialsOf } from "./(_shared)/sign_in.ts";
import { errorResponse } from "./_error.tsx";

const JSON_RPC = /^\/(mcp|a2a|agents\/[^/]+\/a2a)\/?$/;

export default define.middleware((ctx) =>
  ctx.state.instance.logger.isVerbose && !ctx.state.a2a.inProcess ? logged(ctx) : guarded(ctx)
);

/** The route's file stands for the address, which may be a sign-in link or hold a search. */
async function logged(ctx: Context<State>): Promise<Response> {
  const beganAt = performance.now();
  const response = await guarded(ctx);
  ctx.state.instance.logger.log("debug", "request", ctx.route ?? "other", {
    method: METHODS.find((method) => method === ctx.req.method) ?? "other",
    status: response.status,
    ms: Math.round(performance.now() - beganAt),
  });
  return response;
}

async function guarded(ctx: Context<State>): Promise<Response> {
  try {
    expectOwnOrigin(ctx.req, ctx.url, ctx.state);
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    const [, door] = JSON_RPC.exec(ctx.url.pathname) ?? [];
    if (!door) return refusalResponse(error);
    return rpcRefusalResponse(error, door === "mcp" ? undefined : null);
  }
  ctx.state.hold = ctx.state.memory.hold(ctx.info);
  ctx.state.hall = ctx.state.instance.door("http", credentialsOf(ctx));
  const response = await answered(ctx);
  const { headers } = response;
  const isPage = headers.get("content-type")?.startsWith("text/html");
  // A page that shows a token or a sign-in link says `no-store`. Compressed, its size would tell
  // how much of the secret a stranger's name or title beside it has guessed (BREACH).
  const showsSecret = isPage && headers.get("cache-control")?.includes("no-store");
  if (ctx.state.instance.private && !headers.has("cache-control")) {
    headers.set("cache-control", "private, no-store");
  }
  // So that no platform or proxy compresses what the hall would not.
  if (showsSecret || mayBeProbe(ctx.req)) headers.append("cache-control", "no-transform");
  addSafetyHeaders(response);
  return isPage && !showsSecret ? await compressed(ctx.req, response) : response;
}

/** Left to reach `_error` by itself, an error's page would miss the headers that `guarded` adds. */
async function answered(ctx: Context<State>): Promise<Response> {
  // Not `.catch`, since Fresh's `next` throws at once for an unknown address.
  try {
    return await ctx.next();
  } catch (error) {
    return await errorResponse(ctx, error);
  }
}
