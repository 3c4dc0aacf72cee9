import type { JSX } from "preact";
import { groupBy } from "../../protocol/group_by.ts";
import { LIMITS } from "../../protocol/limits.ts";
import {
  type BatchTask,
  costOf,
  LineState,
  resultingOutcome,
  stateOf,
} from "../../protocol/mission/batch.ts";
import { formatUsd } from "../../protocol/mission/usage.ts";
import { wordSearch } from "../../protocol/text/search.ts";
import { addressOf } from "../addresses.ts";
import { Empty } from "../empty.tsx";
import { counted } from "../measures.tsx";
import { Pager } from "../pager.tsx";
import { toneOf } from "../tag.tsx";
import { TaskTable } from "./task_table.tsx";

const PAGE_TASKS = 100;
/** A page of contests has fewer tasks, since each entry is a row. */
const PAGE_ROWS = 200;

export interface TaskFilter {
  readonly status?: LineState;
  /** A part of a task's id. */
  readonly text?: string;
}

export interface BatchProps {
  /** The page's own, without a query. */
  readonly address: string;
  readonly tasks: readonly BatchTask[];
  readonly filter: TaskFilter;
  readonly page: number;
  readonly now: number;
}

export function Batch({ address, tasks, filter, page, now }: BatchProps): JSX.Element {
  const { status, text } = filter;
  const matches = wordSearch(text ?? "");
  const found = tasks.filter(({ id }) => matches(id));
  const byState = groupBy(found, stateOfTask);
  const chosen = status ? byState.get(status) ?? [] : found;
  const entries = Math.max(...tasks.map(({ missions }) => missions.length));
  const size = Math.min(
    PAGE_TASKS,
    Math.floor(PAGE_ROWS / Math.min(entries, LIMITS.contestEntries)),
  );
  const pages = Math.max(1, Math.ceil(chosen.length / size));
  // Tasks leave a state while its page is open, so a page past the end shows the last.
  const at = Math.min(page, pages);
  const shown = chosen.slice((at - 1) * size, at * size);
  return (
    <>
      <Progress tasks={tasks} />
      <div class="bar">
        <nav class="chips" aria-label="Tasks by state">
          <a id="state-any" href={addressOf(address, { text })} aria-current={!status}>
            {counted(found.length, "task")}
          </a>
          {LineState.options.filter((each) => byState.has(each) || each === status).map((each) => (
            <a
              key={each}
              id={`state-${each}`}
              href={addressOf(address, { status: each, text })}
              aria-current={each === status}
            >
              {byState.get(each)?.length ?? 0} {each}
            </a>
          ))}
        </nav>
        <form id="find" class="search" role="search" action={address} autocomplete="off">
          {status && <input type="hidden" name="status" value={status} />}
          <input
            type="search"
            name="text"
            aria-label="Part of a task's id"
            placeholder="Find a task"
            maxLength={LIMITS.taskIdChars}
            value={text}
          />
          <button type="submit">Find</button>
        </form>
      </div>
      {shown.length === 0
        ? (
          <Empty>
            <p>
              {found.length === 0 ? `No task's id has “${text}”.` : `No such task is ${status}.`}
            </p>
          </Empty>
        )
        : (
          <TaskTable
            address={address}
            lines={shown.flatMap(({ missions }) => missions)}
            now={now}
          />
        )}
      <Pager
        page={at}
        pages={pages}
        of="tasks"
        addressOf={(page) => addressOf(address, { ...filter, page })}
      />
    </>
  );
}

function Progress({ tasks }: Pick<BatchProps, "tasks">): JSX.Element {
  const ended = groupBy(tasks.flatMap((task) => resultingOutcome(task) ?? []), toneOf);
  const cost = costOf(tasks);
  const unreported = tasks.filter((task) =>
    task.missions.some(({ startedAt }) => startedAt) && task.outcome && costOf([task]) === undefined
  );
  let done = 0;
  const bars = (["good", "bad", "plain"] as const).map((tone) => {
    const width = ended.get(tone)?.length ?? 0;
    done += width;
    return <rect key={tone} class={tone} x={done - width} width={width} height="1" />;
  });
  return (
    <div id="progress" class="batch-progress">
      <p class="bar">
        <b>{done} of {counted(tasks.length, "task")} ended</b>
        <span class="quiet">
          {cost === undefined
            ? "No helper has reported a cost."
            : `${formatUsd(cost)} in all rounds, by the helpers' own word.`}
          {cost !== undefined && unreported.length > 0 &&
            ` None was reported for ${counted(unreported.length, "ended task")}.`}
        </span>
      </p>
      <svg viewBox={`0 0 ${tasks.length} 1`} preserveAspectRatio="none" aria-hidden="true">
        {bars}
      </svg>
    </div>
  );
}

/** A contest that is under way goes by its first entry that is still open. */
function stateOfTask(task: BatchTask): LineState {
  return resultingOutcome(task) ??
    stateOf(task.missions.find(({ closedAt }) => closedAt === undefined)!);
}

/** What stands for a batch until its first task is posted. `others` are the requester's batches. */
export function AwaitedBatch(
  { others }: { others: readonly { name: string; address: string }[] },
): JSX.Element {
  return (
    <Empty>
      <h2>No task is posted yet</h2>
      <p>The tasks appear here as they are posted. A large repository takes a while to upload.</p>
      {others.length > 0 && (
        <p>
          If the name is wrong, this agent also has {others.flatMap(({ name, address }, index) => [
            index > 0 && ", ",
            <a key={name} href={address}>{name}</a>,
          ])}.
        </p>
      )}
    </Empty>
  );
}
