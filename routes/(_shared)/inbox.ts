import { unless } from "../../protocol/errors.ts";
import type { Inbox } from "../../protocol/manifest/inbox.ts";
import type { Context } from "../../web/define.ts";
import type { State } from "./define.ts";
import { searchOf } from "./search.ts";
import { cookieOf, ownerApiOf } from "./sign_in.ts";

/**
 * The visitor's inbox: that of the signed-in owner's agents, and of the `agent` in the address. The
 * hall cannot see which key a browser holds, so the page's script puts its id there. Undefined if
 * the visitor is nobody.
 */
export async function inboxOf(ctx: Context<State>, limit: number): Promise<Inbox | undefined> {
  const { agent, cursor } = searchOf(ctx.url, "agent", "cursor");
  const owned = cookieOf(ctx, "session") && await ownerApiOf(ctx)
    .manage("owner.inbox", { agent, cursor, limit }).catch(unless("not_signed_in"));
  if (owned) return owned;
  if (!agent) return undefined;
  return await ctx.state.hall.query("agent.inbox", { agent, cursor, limit })
    .catch(unless("not_found"));
}
