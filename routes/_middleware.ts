import { GuildError } from "../protocol/errors.ts";
import { define } from "./(_shared)/define.ts";
import { refusalResponse, rpcRefusalResponse } from "./(_shared)/http.ts";
import { expectOwnOrigin } from "./(_shared)/origin.ts";
import { credentialsOf } from "./(_shared)/sign_in.ts";

const JSON_RPC = /^\/(mcp|a2a|agents\/[^/]+\/a2a)\/?$/;

const PAGE_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self' data:",
  "font-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

export default define.middleware(async (ctx) => {
  try {
    expectOwnOrigin(ctx.req, ctx.url, ctx.state);
  } catch (error) {
    if (!(error instanceof GuildError)) throw error;
    return JSON_RPC.test(ctx.url.pathname) ? rpcRefusalResponse(error) : refusalResponse(error);
  }
  ctx.state.hall = ctx.state.instance.door("http", credentialsOf(ctx));
  const response = await ctx.next();
  const { headers } = response;
  headers.set("x-content-type-options", "nosniff");
  if (ctx.state.instance.private && !headers.has("cache-control")) {
    headers.set("cache-control", "private, no-store");
  }
  if (headers.get("content-type")?.startsWith("text/html")) {
    headers.set("content-security-policy", PAGE_POLICY);
    headers.set("referrer-policy", "same-origin");
  }
  return response;
});
