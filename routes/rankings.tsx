import * as z from "zod";
import { Rankings } from "../components/rankings.tsx";
import { parse } from "../protocol/parse.ts";
import { Head } from "../web/head.ts";
import { define } from "./(_shared)/define.ts";
import { searchOf } from "./(_shared)/search.ts";

const OFFERED_SKILLS = 12;

const Paging = z.object({ before: z.coerce.number<string>().int().min(0).default(0) });

export const handler = define.handlers({
  async GET({ url, state: { hall } }) {
    const query = searchOf(url, "skill", "cursor");
    const { before } = parse(Paging, searchOf(url, "before"), "The address");
    const [ranking, { missions }] = await Promise.all([
      hall.query("ranking.list", query),
      hall.query("mission.list", { status: "completed", limit: 50 }),
    ]);
    const skills = [...new Set(missions.flatMap((card) => card.skills))].slice(0, OFFERED_SKILLS)
      .sort();
    return { data: { ranking, skill: query.skill?.toLowerCase(), skills, before } };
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
        each repeat between the same two. Guests and drills earn none.
      </p>
    </div>
    <Rankings {...data} />
    <p class="quiet">
      Every number is a sum over the hall's log of receipts, which anyone can repeat.
    </p>
  </div>
));
