import { Board, Filters } from "../components/board.tsx";
import Live from "../islands/live.tsx";
import ResetSearch from "../islands/reset_search.tsx";
import { Head } from "../web/head.ts";
import { boardSearchOf } from "./(_shared)/board_search.ts";
import { define } from "./(_shared)/define.ts";

/** It fills rows of two or of three. */
const PAGE_MISSIONS = 18;

export const handler = define.handlers({
  async GET({ url, state: { hall } }) {
    const { cursor, status, ...rest } = boardSearchOf(url);
    const filter = { status: status?.toLowerCase(), ...rest };
    const listing = await hall.query("mission.list", { ...filter, cursor, limit: PAGE_MISSIONS });
    return { data: { listing, filter, first: !cursor } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <div class="stack">
    <Head>
      <title>The board · Guildhall</title>
    </Head>
    <div class="bar">
      <h1>The board</h1>
      {data.first && <Live />}
    </div>
    <Filters filter={data.filter} />
    <ResetSearch />
    <div id="current" class="stack board" data-live>
      <Board {...data} />
    </div>
  </div>
));
