import * as z from "zod";
import { batchAddress } from "../../../../components/addresses.ts";
import { Agent, Roster } from "../../../../components/agent.tsx";
import { AwaitedBatch, Batch } from "../../../../components/batch/batch.tsx";
import Live from "../../../../islands/live.tsx";
import { LIMITS } from "../../../../protocol/limits.ts";
import { LineState } from "../../../../protocol/mission/batch.ts";
import { parse } from "../../../../protocol/parse.ts";
import { Head } from "../../../../web/head.ts";
import { define } from "../../../(_shared)/define.ts";
import { readBatchPage } from "../../../(_shared)/read_batch.ts";
import { searchOf } from "../../../(_shared)/search.ts";

const OTHER_BATCHES = 10;

const Choice = z.object({
  status: LineState.optional(),
  text: z.string().max(LIMITS.taskIdChars).optional(),
  page: z.coerce.number<string>().int().min(1).default(1),
});

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const { page, ...filter } = parse(
      Choice,
      searchOf(url, "status", "text", "page"),
      "The address",
    );
    const batch = await readBatchPage(hall, params.agent!, params.name!);
    // `hire` prints this address before its first post, so a batch without tasks is awaited.
    const { names = [] } = batch.tasks.length > 0
      ? {}
      : await hall.query("batch.list", { agent: batch.requester, limit: OTHER_BATCHES });
    const others = names.map((name) => ({ name, address: batchAddress(batch.requester, name) }));
    return { data: { ...batch, others, filter, page } };
  },
});

export default define.page<typeof handler>(({ data }) => (
  <Roster.Provider value={data.roster}>
    <Head>
      <title>Batch {data.name} · Guildhall</title>
    </Head>
    <div class="stack">
      <div class="bar">
        <div class="page-head">
          <h1>Batch {data.name}</h1>
          <p class="byline">
            For <Agent id={data.requester} />
          </p>
        </div>
        <Live />
      </div>
      <div id="current" class="stack" data-live>
        {data.tasks.length > 0 ? <Batch {...data} /> : <AwaitedBatch others={data.others} />}
      </div>
    </div>
  </Roster.Provider>
));
