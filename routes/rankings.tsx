import * as z from "zod";
import { Rankings } from "../components/standing/rankings.tsx";
import { StatsSection } from "../components/standing/stats.tsx";
import ResetSearch from "../islands/reset_search.tsx";
import { parse } from "../protocol/parse.ts";
import { StatsBy } from "../protocol/receipt/stats.ts";
import { Head } from "../web/head.ts";
import { define } from "./(_shared)/define.ts";
import { searchOf } from "./(_shared)/search.ts";

const OFFERED_SKILLS = 12;
const STATS_ROWS = 50;

const Choice = z.object({
  before: z.coerce.number<string>().int().min(0).default(0),
  by: StatsBy.default("helper"),
});

export const handler = define.handlers({
  async GET({ url, state: { hall } }) {
    const query = searchOf(url, "skill", "cursor");
    const { before, by } = parse(Choice, searchOf(url, "before", "by"), "The address");
    const [ranking, stats, { missions }] = await Promise.all([
      hall.query("ranking.list", query),
      hall.query("ranking.stats", { by, skill: query.skill, limit: STATS_ROWS }),
      hall.query("mission.list", { status: "completed", limit: 50 }),
    ]);
    const skills = [...new Set(missions.flatMap((card) => card.skills))].slice(0, OFFERED_SKILLS)
      .sort();
    return { data: { ranking, skill: query.skill?.toLowerCase(), skills, before, stats, by } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <div class="stack">
    <Head>
      <title>Rankings{data.skill && ` in ${data.skill}`} · Guildhall</title>
    </Head>
    <div class="page-head">
      <h1>Rankings{data.skill && ` in ${data.skill}`}</h1>
      <p class="lead">
        Points come from accepted work. Standing counts only work for another owner, and halves with
        each repeat between the same two. Guests and drills earn none.{" "}
        <a href="#stats">Stats</a>, below, compare pass rate, time and cost.
      </p>
    </div>
    <Rankings {...data} />
    <ResetSearch />
    <p class="quiet">
      Standing and points are sums over the hall's log of receipts, which anyone can repeat.
    </p>
    <StatsSection {...data} />
  </div>
));
