import type { JSX } from "preact";
import { useContext } from "preact/hooks";
import { type BatchMission, stateOf } from "../../protocol/mission/batch.ts";
import { beatsUnpatched } from "../../protocol/rules/tests/score.ts";
import { visibleText } from "../../protocol/text/visible.ts";
import { missionAddress, taskAddress } from "../addresses.ts";
import { Agent, Roster } from "../agent.tsx";
import { Words } from "../prose.tsx";
import { StatusTag } from "../tag.tsx";
import { COST_HEADING, wordsOfLine } from "./line_words.ts";

interface Props {
  /** The batch's. With it, a contest or a retry links to its task's page. */
  readonly address?: string;
  readonly lines: readonly BatchMission[];
  readonly now: number;
}

/** A row for each of a batch's missions. */
export function TaskTable({ address, lines, now }: Props): JSX.Element {
  return (
    <div id="tasks" class="card">
      <table class="stacking tasks">
        <thead>
          <tr>
            <th scope="col">Task</th>
            <th scope="col">State</th>
            <th scope="col">Helper</th>
            <th scope="col" class="number">Attempt</th>
            <th scope="col" class="number">Time</th>
            <th scope="col" class="number">{COST_HEADING}</th>
            <th scope="col">What was shown, or is awaited</th>
          </tr>
        </thead>
        <tbody>
          {lines.map((line) => <Row key={line.mission} {...{ address, line, now }} />)}
        </tbody>
      </table>
    </div>
  );
}

function Row({ address, line, now }: { line: BatchMission } & Omit<Props, "lines">): JSX.Element {
  const { mission, label: { task, round, entry }, holder, shown, score } = line;
  const { attempt, time, cost, waits } = wordsOfLine(line, useContext(Roster).agents, now);
  const place = [entry && `entry ${entry}`, round > 1 && `round ${round}`].filter(Boolean).join(
    ", ",
  );
  const more = entry ? entry === 1 && "Compare the entries" : round > 1 && "Every round";
  // The id keeps a reader's focus on its row when a live update adds or drops the rows above.
  return (
    <tr id={`line-${mission}`}>
      <th scope="row">
        <a href={missionAddress(mission)}>
          <Words text={task} />
        </a>{" "}
        {place && <small class="quiet word">{place}</small>}
        {address && more && (
          <a class="more" href={taskAddress(address, task)}>
            {more}
            <span class="unseen">{` of ${visibleText(task)}`}</span>
          </a>
        )}
      </th>
      <td>
        <StatusTag status={stateOf(line)} />
      </td>
      <td>{holder && <Agent id={holder} />}</td>
      <td class="number" data-label="Attempt">{attempt}</td>
      <td class="number" data-label="Time">{time}</td>
      <td class="number" data-label={COST_HEADING}>{cost}</td>
      <td class="wide">
        {shown && <p>{shown}</p>}
        {score && !beatsUnpatched(score) && (
          <p class="quiet">It does not beat the unpatched tree, so it is not taken.</p>
        )}
        {waits && <p class="quiet">Waits for {waits}</p>}
      </td>
    </tr>
  );
}
