import { Roster } from "../../../../components/agent.tsx";
import { Entries } from "../../../../components/batch/entries.tsx";
import { TaskTable } from "../../../../components/batch/task_table.tsx";
import { Words } from "../../../../components/prose.tsx";
import Live from "../../../../islands/live.tsx";
import { GuildError } from "../../../../protocol/errors.ts";
import { TaskId } from "../../../../protocol/mission/batch_label.ts";
import { parse } from "../../../../protocol/parse.ts";
import { visibleText } from "../../../../protocol/text/visible.ts";
import { Head } from "../../../../web/head.ts";
import { define } from "../../../(_shared)/define.ts";
import { readBatchPage, readEntries } from "../../../(_shared)/read_batch.ts";

export const handler = define.handlers({
  async GET({ url, params, state: { hall } }) {
    const id = parse(TaskId, url.searchParams.get("id") ?? "", "The task's id");
    const { tasks, ...batch } = await readBatchPage(hall, params.agent!, params.name!);
    const task = tasks.find((each) => each.id === id);
    if (!task) {
      throw new GuildError("not_found", "This batch has no such task.", {
        next: "Choose one on the batch's page.",
      });
    }
    const earlier = task.earlier.toSorted((a, b) => b.label.round - a.label.round);
    return { data: { ...batch, task, earlier, ...await readEntries(hall, task) } };
  },
});

export default define.page<typeof handler>((
  { data: { roster, name, address, task, title, entries, earlier, now } },
) => (
  <Roster.Provider value={roster}>
    <Head>
      <title>{visibleText(task.id)} · Batch {name} · Guildhall</title>
    </Head>
    <div class="stack">
      <div class="bar crumbs">
        <a href={address}>Back to the batch {name}</a>
        {!task.outcome && <Live />}
      </div>
      <div class="page-head">
        <h1>
          Task <Words text={task.id} />
        </h1>
        <p class="lead" dir="auto">{visibleText(title)}</p>
      </div>
      <div id="current" class="stack" data-live>
        <Entries task={task} entries={entries} now={now} />
        {earlier.length > 0 && (
          <section class="stack">
            <h2>Earlier rounds</h2>
            <TaskTable lines={earlier} now={now} />
          </section>
        )}
      </div>
    </div>
  </Roster.Provider>
));
