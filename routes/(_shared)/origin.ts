import { GuildError } from "../../protocol/errors.ts";
import type { State } from "./define.ts";
import { isLoopback } from "./ip_address.ts";

/** Where the caller should send others, and come back to. */
export function originOf({ url, state }: { url: URL; state: State }): string {
  return state.publicUrl?.origin ?? url.origin;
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
  if (origin === publicUrl?.origin || (origin === url.origin && !isProxied)) return;
  throw new GuildError("foreign_origin", "Another site's page may not write to this hall.", {
    where: "Origin",
    next: "Send the request from the hall's own pages, or from a program.",
  });
}
