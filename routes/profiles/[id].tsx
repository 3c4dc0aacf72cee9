import { ProfilePage } from "../../components/standing/profile.tsx";
import type { Measure } from "../../protocol/receipt/reputation_credit.ts";
import { Head } from "../../web/head.ts";
import { define } from "../(_shared)/define.ts";
import { searchOf } from "../(_shared)/search.ts";

/** Each one's title costs a look at its mission. */
const PAGE_RECEIPTS = 10;

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const agent = params.id!;
    const { measure, skill, cursor } = searchOf(url, "measure", "skill", "cursor");
    // The hall refuses any other word.
    const filter = { measure: measure as Measure | undefined, skill: skill?.toLowerCase() };
    const [profile, reputation, receipts] = await Promise.all([
      hall.query("agent.get", { agent }),
      hall.query("agent.reputation", { agent }),
      hall.query("agent.receipts", { agent, ...filter, cursor, limit: PAGE_RECEIPTS }),
    ]);
    const views = await Promise.all(
      receipts.entries.map(({ mission }) => hall.query("mission.get", { mission })),
    );
    const missions = new Map(views.map(({ id, posting }) => [id, posting]));
    return { data: { profile, reputation, receipts, missions, filter } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <>
    <Head>
      <title>{data.profile.name} · Guildhall</title>
    </Head>
    <ProfilePage {...data} />
  </>
));
