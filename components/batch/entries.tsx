import type { ComponentChildren, JSX } from "preact";
import { useContext } from "preact/hooks";
import { type BatchTask, stateOf } from "../../protocol/mission/batch.ts";
import { beatsUnpatched, describeScore } from "../../protocol/rules/tests/score.ts";
import { missionAddress, previewAddress } from "../addresses.ts";
import { Agent, Roster } from "../agent.tsx";
import { Contents } from "../files/contents.tsx";
import { formatSize } from "../measures.tsx";
import { Reasons } from "../mission/reasons.tsx";
import { StatusTag, Tag } from "../tag.tsx";
import { decisionOf, type Entry } from "./decision.ts";
import { COST_HEADING, wordsOfLine } from "./line_words.ts";

interface Props {
  readonly task: BatchTask;
  readonly entries: readonly Entry[];
  readonly now: number;
}

/** A contest's entries side by side, and which of them `hire` takes. */
export function Entries({ task, entries, now }: Props): JSX.Element {
  const { best, words } = decisionOf(task, entries);
  const mark = task.outcome ? "winner" : "best so far";
  return (
    <>
      {words && <p id="decision" class={`notice ${best && task.outcome ? "good" : ""}`}>{words}</p>}
      <ol class="entries">
        {entries.map((entry) => (
          <EntryCard
            key={entry.line.mission}
            entry={entry}
            now={now}
            mark={entry === best ? mark : undefined}
          />
        ))}
      </ol>
    </>
  );
}

function EntryCard(
  { entry: { line, outputs, reasons }, mark, now }: { entry: Entry; mark?: string; now: number },
): JSX.Element {
  const { mission, label: { entry, round }, holder, score, shown } = line;
  const { attempt, time, cost, waits } = wordsOfLine(line, useContext(Roster).agents, now);
  const facts: [string, ComponentChildren][] = [
    ["Helper", holder && <Agent key="holder" id={holder} />],
    ["Attempt", attempt],
    ["Time", time],
    [COST_HEADING, cost],
    [
      "Score",
      score &&
      `${score.median}${beatsUnpatched(score) ? "" : ", no better"} (unpatched ${score.unpatched})`,
    ],
    ["Shown", score ? shown?.replace(`, ${describeScore(score)}`, "") : shown],
    ["Waits for", waits],
  ];
  return (
    <li id={`entry-${mission}`} class={`card ${mark ? "best" : ""}`}>
      <div class="row">
        <h2>
          <a href={missionAddress(mission)}>{entry ? `Entry ${entry}` : `Round ${round}`}</a>
        </h2>
        <StatusTag status={stateOf(line)} /> {mark && <Tag tone="note">{mark}</Tag>}
      </div>
      <dl class="facts">
        {facts.filter(([, value]) => value).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <div class="stack">
        {outputs.map(({ name, digest, size, preview }) => (
          <div key={name} class="stack file">
            <p>
              <a class="file-name" href={previewAddress(mission, digest, name)} dir="auto">
                {name}
              </a>{" "}
              <span class="quiet">{formatSize(size)}</span>
            </p>
            {preview && <Contents name={name} preview={preview} />}
            {(!preview || "cut" in preview && preview.cut) && (
              <p class="quiet">Open the file to see all of it.</p>
            )}
          </div>
        ))}
        {reasons.length > 0 && (
          <div class="notice bad">
            <strong>Why its last attempt failed</strong>
            <Reasons reasons={reasons} />
          </div>
        )}
      </div>
    </li>
  );
}
