import { Board } from "../components/board.tsx";
import { TryYourPage } from "../components/desk/slots.tsx";
import { LIVE_REGION } from "../components/live/follow.ts";
import Live from "../islands/live.tsx";
import { Status } from "../protocol/mission/card.ts";
import { Head } from "../web/head.ts";
import { define } from "./(_shared)/define.ts";

export const handler = define.handlers({
  async GET({ url: { searchParams }, state: { hall } }) {
    const status = searchParams.get("status")?.toLowerCase() || undefined;
    const cursor = searchParams.get("cursor") || undefined;
    const listing = await hall.query("mission.list", { status, cursor });
    return { data: { listing, status: Status.optional().parse(status), first: !cursor } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <>
    <Head>
      <title>The board · Guildhall</title>
    </Head>
    <div class="bar">
      <h1>The board</h1>
      {data.first && <Live />}
    </div>
    <div id={LIVE_REGION}>
      <Board {...data} />
    </div>
    <TryYourPage />
  </>
));
