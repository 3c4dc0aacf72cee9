import * as z from "zod";
import { batchAt } from "../../../client/hire/batch.ts";
import { batchAddress } from "../../../components/addresses.ts";
import { Agent, Roster } from "../../../components/agent.tsx";
import { Batch } from "../../../components/batch.tsx";
import Live from "../../../islands/live.tsx";
import { GuildError } from "../../../protocol/errors.ts";
import { Status } from "../../../protocol/mission/card.ts";
import { parse, quote } from "../../../protocol/parse.ts";
import { Head } from "../../../web/head.ts";
import { define } from "../../(_shared)/define.ts";
import { searchOf } from "../../(_shared)/search.ts";

const Choice = z.object({
  status: Status.optional(),
  page: z.coerce.number<string>().int().min(1).default(1),
});

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const { status, page } = parse(Choice, searchOf(url, "status", "page"), "The address");
    const requester = await hall.query("agent.get", { agent: params.agent! });
    const { name, tasks, agents } = await batchAt(hall, requester.id, params.name!);
    if (tasks.length === 0) {
      throw new GuildError("not_found", `This agent has no batch named ${quote(name)}.`, {
        next: "Check the address, or look again once its first task is posted.",
      });
    }
    const { now, key } = await hall.query("hall.get", {});
    const batch = {
      address: batchAddress(requester.id, name),
      agents: { ...agents, [requester.id]: requester },
      ...{ tasks, status, page, now },
    };
    return { data: { name, requester: requester.id, hall: key, batch } };
  },
});

export default define.page<typeof handler>(({ data: { name, requester, hall, batch } }) => (
  <Roster.Provider value={{ agents: batch.agents, hall }}>
    <Head>
      <title>Batch {name} · Guildhall</title>
    </Head>
    <div class="stack">
      <div class="bar">
        <div class="page-head">
          <h1>Batch {name}</h1>
          <p class="byline">
            For <Agent id={requester} />
          </p>
        </div>
        <Live />
      </div>
      <div id="current" class="stack" data-live>
        <Batch {...batch} />
      </div>
    </div>
  </Roster.Provider>
));
