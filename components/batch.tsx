import type { JSX } from "preact";
import { type BatchMission, type BatchTask, totalCost } from "../protocol/mission/batch.ts";
import type { Status } from "../protocol/mission/card.ts";
import { describeWait } from "../protocol/mission/waiting.ts";
import { groupBy } from "../protocol/group_by.ts";
import type { Profiles } from "../protocol/manifest/agent.ts";
import { formatDuration } from "../protocol/text/duration.ts";
import { addressOf, missionAddress } from "./addresses.ts";
import { Agent } from "./agent.tsx";
import { Empty } from "./empty.tsx";
import { counted } from "./measures.tsx";
import { StatusTag } from "./tag.tsx";

const PAGE_TASKS = 100;

export interface BatchProps {
  /** The page's own, without a query. */
  readonly address: string;
  readonly tasks: readonly BatchTask[];
  readonly agents: Profiles;
  readonly status: Status | undefined;
  readonly page: number;
  readonly now: number;
}

export function Batch({ address, tasks, agents, status, page, now }: BatchProps): JSX.Element {
  const byStatus = groupBy(tasks, statusOf);
  const chosen = status ? byStatus.get(status) ?? [] : tasks;
  const pages = Math.max(1, Math.ceil(chosen.length / PAGE_TASKS));
  // Tasks leave a status while its page is open, so a page past the end shows the last.
  const at = Math.min(page, pages);
  const shown = chosen.slice((at - 1) * PAGE_TASKS, at * PAGE_TASKS);
  const cost = totalCost(
    tasks.flatMap(({ missions, earlier }) => [...missions, ...earlier]).map((one) => one.costUsd),
  );
  return (
    <>
      <div class="bar">
        <nav class="chips" aria-label="Tasks by state">
          <a href={address} aria-current={!status}>{counted(tasks.length, "task")}</a>
          {[...byStatus].map(([each, { length }]) => (
            <a
              key={each}
              href={addressOf(address, { status: each })}
              aria-current={each === status}
            >
              {length} {each}
            </a>
          ))}
        </nav>
        {cost !== undefined && (
          <span class="quiet">{dollars(cost)} in all rounds, by the helpers' own word</span>
        )}
      </div>
      {shown.length === 0
        ? (
          <Empty>
            <p>No task is {status}.</p>
          </Empty>
        )
        : (
          <div class="card scroll" tabIndex={0} role="region" aria-label="Tasks">
            <table>
              <thead>
                <tr>
                  <th scope="col">Task</th>
                  <th scope="col">State</th>
                  <th scope="col">Holder</th>
                  <th scope="col" class="number">Attempt</th>
                  <th scope="col" class="number">Time</th>
                  <th scope="col" class="number">Cost, as reported</th>
                  <th scope="col">Shown</th>
                  <th scope="col">Waits for</th>
                </tr>
              </thead>
              <tbody>
                {shown.flatMap(({ missions }) => missions).map((line) => (
                  <Row key={line.mission} line={line} agents={agents} now={now} />
                ))}
              </tbody>
            </table>
          </div>
        )}
      {pages > 1 && (
        <nav class="bar" aria-label="Pages">
          {at > 1 && (
            <a class="button" rel="prev" href={addressOf(address, { status, page: at - 1 })}>
              Earlier tasks
            </a>
          )}
          <span class="quiet">Page {at} of {pages}</span>
          {at < pages && (
            <a class="button" rel="next" href={addressOf(address, { status, page: at + 1 })}>
              Later tasks
            </a>
          )}
        </nav>
      )}
    </>
  );
}

function Row(
  { line, agents, now }: { line: BatchMission } & Pick<BatchProps, "agents" | "now">,
): JSX.Element {
  const { label: { task, round, entry }, holder, startedAt, closedAt, costUsd, waits } = line;
  const place = [entry && `entry ${entry}`, round > 1 && `round ${round}`].filter(Boolean);
  const tookMs = startedAt && Math.max(0, (closedAt ?? now) - startedAt);
  return (
    <tr>
      <th scope="row">
        <a href={missionAddress(line.mission)}>
          <bdi>{task}</bdi>
        </a>{" "}
        {place.length > 0 && <small class="quiet">{place.join(", ")}</small>}
      </th>
      <td>
        <StatusTag status={line.status} />
      </td>
      <td>{holder && <Agent id={holder} />}</td>
      <td class="number">{line.attempt}</td>
      <td class="number">
        {tookMs !== undefined && formatDuration(Math.max(1, Math.round(tookMs / 1000)) * 1000, 2)}
      </td>
      <td class="number">{costUsd !== undefined && dollars(costUsd)}</td>
      <td>{line.shown}</td>
      <td>
        {waits.map((wait) => describeWait(wait, (id) => agents[id]?.name ?? "an agent")).join("; ")}
      </td>
    </tr>
  );
}

/** A contest that is under way goes by its first entry that is still open. */
function statusOf({ outcome, missions }: BatchTask): Status {
  return outcome ?? missions.find(({ closedAt }) => closedAt === undefined)!.status;
}

function dollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? "under $0.01" : `$${usd.toFixed(2)}`;
}
