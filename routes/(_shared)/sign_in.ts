import { type Credentials, LIFETIMES_MS } from "../../actors/hall.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import type { OwnerApi } from "../../protocol/manifest/hall.ts";
import type { OutputOf } from "../../protocol/manifest/operations.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf, hexOf } from "../../protocol/trust/digest.ts";
import type { Context } from "../../web/define.ts";
import type { State } from "./define.ts";
import { readBody } from "./http.ts";
import { subscriberOf } from "./ip_address.ts";
import { originOf } from "./origin.ts";

const FORM_BYTES = 4096;

type Request = Context<State>;

/** Who a request says it is from, and the address that it came from. */
export function credentialsOf(ctx: Request): Credentials {
  const bearer = /^Bearer +(\S+)$/i.exec(ctx.req.headers.get("authorization") ?? "")?.[1];
  // `info.completed` settles only after the handler has, so it cannot end a wait.
  const hangUp = (): AbortSignal => ctx.req.signal;
  const reserve = (bytes: number): void => ctx.state.hold.take(bytes);
  return { address: addressOf(ctx), bearer, cookie: cookieOf(ctx, "session"), hangUp, reserve };
}

// Each trusted proxy appends the address that it saw, and the sender can write whatever is before.
function addressOf({ req, info, state: { proxies } }: Request): string {
  const forwarded = proxies > 0
    ? req.headers.get("x-forwarded-for")?.split(",").at(-proxies)
    : undefined;
  // The peer of a Unix socket has no address. All who come by it count as one.
  const peer = (info.remoteAddr as Partial<Deno.NetAddr>).hostname ?? "socket";
  return (forwarded && subscriberOf(forwarded.trim())) || (subscriberOf(peer) ?? peer);
}

// Over HTTPS the prefix keeps a sibling subdomain from planting the cookie. Over plain HTTP, where
// cookies ignore ports, the name keeps two halls on one machine apart.
function cookieName(ctx: Request, name: string): string {
  const prefix = originOf(ctx).startsWith("https:") ? "__Host-" : "";
  return `${prefix}guild_${name}_${ctx.state.instance.key.slice(-8)}`;
}

export function cookieOf(ctx: Request, name: string): string | undefined {
  const header = ctx.req.headers.get("cookie");
  if (!header) return undefined;
  const start = `${cookieName(ctx, name)}=`;
  return header.split(/; */).find((pair) => pair.startsWith(start))?.slice(start.length) ||
    undefined;
}

/** A `Set-Cookie` header. An empty value deletes the cookie. */
export function setCookie(
  ctx: Request,
  name: string,
  value: string,
  lifeMs: number = LIFETIMES_MS.session,
): [string, string] {
  const secure = originOf(ctx).startsWith("https:") ? "; Secure" : "";
  const age = value ? lifeMs / 1000 : 0;
  return [
    "set-cookie",
    `${cookieName(ctx, name)}=${value}; Path=/; Max-Age=${age}; HttpOnly; SameSite=Lax${secure}`,
  ];
}

export function redirect(location: string, ...headers: [string, string][]): Response {
  return new Response(null, { status: 303, headers: [["location", location], ...headers] });
}

/** What a form must send back. Only a page that was served to this sign-in can know it. */
export function csrfTokenOf(session: string): string {
  return hexOf(digestOf(utf8(`csrf ${session}`)));
}

/** The owner's operations, by the cookie. Only for reading: a form needs `ownerApiFor`. */
export function ownerApiOf(ctx: Request): OwnerApi {
  const { address, cookie } = credentialsOf(ctx);
  return ctx.state.instance.door("http", { address, bearer: cookie });
}

/** The owner whose cookie this is, if any, and the token for its forms. */
export async function signedInOf(
  ctx: Request,
): Promise<OutputOf<"owner.get"> & { csrf: string } | undefined> {
  const account = await ownerApiOf(ctx).manage("owner.get", {}).catch(unless("not_signed_in"));
  return account && { ...account, csrf: csrfTokenOf(cookieOf(ctx, "session")!) };
}

/** A form's fields. A browser always names the Origin of a form, which the middleware has checked. */
export async function readForm(ctx: Request): Promise<URLSearchParams> {
  if (!ctx.req.headers.has("origin")) throw forged();
  return new URLSearchParams(new TextDecoder().decode(await readBody(ctx, FORM_BYTES)));
}

/** The owner's operations, for a form that carries the sign-in's own token. */
export function ownerApiFor(ctx: Request, form: URLSearchParams): OwnerApi {
  const cookie = cookieOf(ctx, "session");
  if (cookie && digestOf(utf8(form.get("csrf") ?? "")) !== digestOf(utf8(csrfTokenOf(cookie)))) {
    throw forged();
  }
  return ownerApiOf(ctx);
}

function forged(): GuildError {
  return new GuildError("foreign_origin", "That form did not come from this hall's own page.", {
    next: "Load the page again, and send the form from there.",
  });
}
