import type { InboxCount } from "../../client/browser/inbox_count.ts";
import { GuildError, unless } from "../../protocol/errors.ts";
import { define } from "../(_shared)/define.ts";
import { refusalResponse } from "../(_shared)/http.ts";
import { inboxOf } from "../(_shared)/inbox.ts";

export const handler = define.handlers({
  async GET(ctx) {
    try {
      // Every page asks, even a private hall's gate, so a stranger is answered and not refused.
      const inbox = await inboxOf(ctx, 0).catch(unless("not_member"));
      const agent = inbox?.agents[ctx.url.searchParams.get("agent") ?? ""];
      const answer: InboxCount = { count: inbox?.count, isActive: !!agent && !agent.revoked };
      return Response.json(answer, { headers: { "cache-control": "no-store" } });
    } catch (error) {
      if (error instanceof GuildError) return refusalResponse(error);
      throw error;
    }
  },
});
