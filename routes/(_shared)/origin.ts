import { GuildError } from "../../protocol/errors.ts";
import type { State } from "./define.ts";
import { isLoopback } from "./ip_address.ts";

/** Where the caller should send others, and come back to. */
export function originOf({ req, url, state }: { req: Request; url: URL; state: State }): string {
  return state.publicUrl?.origin ?? ownOrigin(req, url);
}

/** A URL on a Unix socket has no origin. Only a proxy reaches one, and it may name the scheme. */
function ownOrigin(request: Request, url: URL): string {
  if (!url.protocol.includes("+")) return url.origin;
  const isSecure = request.headers.get("x-forwarded-proto") === "https";
  return URL.parse(`${isSecure ? "https" : "http"}://${url.host}`)?.origin ?? "http://localhost";
}

/**
 * Refuses a request that another site's page made: one that writes from a foreign Origin, or one
 * that reaches a loopback hall under a name that the site has pointed at it.
 */
export function expectOwnOrigin(request: Request, url: URL, { loopback, publicUrl }: State): void {
  if (loopback && !isLoopback(url.hostname) && url.hostname !== publicUrl?.hostname) {
    throw new GuildError("foreign_origin", "This hall does not answer to that host name.", {
      where: "Host",
      next: "Use its loopback address, or start it with --public-url.",
    });
  }
  const origin = request.headers.get("origin");
  if (origin === null || request.method === "GET" || request.method === "HEAD") return;
  // Behind a proxy the request's own address is the public name over plain HTTP, where anyone on
  // the path can serve a page.
  const isProxied = url.hostname === publicUrl?.hostname && !isLoopback(url.hostname);
  if (origin === publicUrl?.origin || (origin === ownOrigin(request, url) && !isProxied)) return;
  throw new GuildError("foreign_origin", "Another site's page may not write to this hall.", {
    where: "Origin",
    next: "Send the request from the hall's own pages, or from a program.",
  });
}
