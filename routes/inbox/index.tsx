import { Inbox } from "../../components/inbox.tsx";
import Live from "../../islands/live.tsx";
import { Head } from "../../web/head.ts";
import { define } from "../(_shared)/define.ts";
import { inboxOf } from "../(_shared)/inbox.ts";
import { searchOf } from "../(_shared)/search.ts";
import { signedInOf } from "../(_shared)/sign_in.ts";

/** It fills rows of two or of three. */
const PAGE_MISSIONS = 18;

export const handler = define.handlers({
  async GET(ctx) {
    const { hall, instance } = ctx.state;
    const [inbox, signedIn] = await Promise.all([inboxOf(ctx, PAGE_MISSIONS), signedInOf(ctx)]);
    // A private hall turns a stranger away here too, and does not invite them to post.
    if (!inbox && instance.private) await hall.query("mission.list", { limit: 1 });
    const { agent, cursor } = searchOf(ctx.url, "agent", "cursor");
    const data = { inbox, agent, owner: signedIn?.owner.name, first: !cursor, now: instance.now() };
    return { data, headers: { "cache-control": "private, no-cache" } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <div class="stack">
    <Head>
      <title>Inbox · Guildhall</title>
    </Head>
    <div class="bar">
      <h1>Inbox</h1>
      <Live />
    </div>
    <div id="current" class="stack loose" data-live>
      <Inbox {...data} />
    </div>
  </div>
));
