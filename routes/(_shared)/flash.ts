import { base64urlnopad } from "@scure/base";
import type * as z from "zod";
import { utf8 } from "../../protocol/text/decode.ts";
import type { Context } from "../../web/define.ts";
import type { State } from "./define.ts";
import { cookieOf, csrfTokenOf, redirect, setCookie } from "./sign_in.ts";

// A form that has done something answers with a redirect, so that a reload does not do it again.
// What it has to say travels in a cookie: it may be a secret, which the hall never stores.

const COOKIE = "flash";
const LIFE_MS = 60_000;

/** Leads to `location`, whose page can `takeFlash` the value once. */
export function redirectWith(ctx: Context<State>, location: string, value: object): Response {
  const text = base64urlnopad.encode(utf8(JSON.stringify(value)));
  return redirect(location, setCookie(ctx, COOKIE, `${prefixOf(ctx)}${text}`, LIFE_MS));
}

/** The value that was left for this sign-in, if any, and the headers that discard it. */
export function takeFlash<T>(
  ctx: Context<State>,
  schema: z.ZodType<T>,
): { value?: T; headers: [string, string][] } {
  const [cookie, prefix] = [cookieOf(ctx, COOKIE), prefixOf(ctx)];
  if (!cookie) return { headers: [] };
  const headers = [setCookie(ctx, COOKIE, "")];
  if (!cookie.startsWith(prefix)) return { headers };
  try {
    const text = new TextDecoder().decode(base64urlnopad.decode(cookie.slice(prefix.length)));
    return { value: schema.parse(JSON.parse(text)), headers };
  } catch {
    // A damaged cookie has nothing to say, and must not cost the page.
    return { headers };
  }
}

/** Ties the value to the sign-in, so that the next one in this browser does not see it. */
function prefixOf(ctx: Context<State>): string {
  return `${csrfTokenOf(cookieOf(ctx, "session") ?? "")}.`;
}
