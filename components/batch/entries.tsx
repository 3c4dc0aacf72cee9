import type { ComponentChildren, JSX } from "preact";
import { useContext } from "preact/hooks";
import { type BatchMission, type BatchTask, stateOf } from "../../protocol/mission/batch.ts";
import type { Reason } from "../../protocol/rules/rule.ts";
import { winnerOf } from "../../protocol/rules/tests/contest.ts";
import { beatsUnpatched, describeScore } from "../../protocol/rules/tests/score.ts";
import { missionAddress, previewAddress } from "../addresses.ts";
import { Agent, Roster } from "../agent.tsx";
import { Contents } from "../files/contents.tsx";
import type { Preview } from "../files/preview.ts";
import { formatSize } from "../measures.tsx";
import { Reasons } from "../mission/reasons.tsx";
import { StatusTag, Tag } from "../tag.tsx";
import { COST_HEADING, wordsOfLine } from "./line_words.ts";

export interface EntryOutput {
  readonly name: string;
  readonly digest: string;
  readonly size: number;
  /** Absent where the page has no room for it. */
  readonly preview?: Preview;
}

/** One mission of a task's newest round, with its newest submissions. */
export interface Entry {
  readonly line: BatchMission;
  readonly outputs: readonly EntryOutput[];
  readonly reasons: readonly Reason[];
}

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

/** Only the tasks of `hire`, which name a commit, have a winner. */
function decisionOf(task: BatchTask, entries: readonly Entry[]): { best?: Entry; words?: string } {
  if (entries.length < 2 || entries[0]!.line.label.base === undefined) return {};
  const accepted = entries.filter(({ line }) => line.status === "completed");
  if (accepted.length === 0) {
    return { words: task.outcome ? "No entry was accepted." : "No entry is accepted yet." };
  }
  const sized = accepted.flatMap((entry) => {
    const { preview, size: bytes = 0 } = entry.outputs[0] ?? {};
    if (preview?.kind !== "changes") return [];
    const { added, removed } = preview.parts[0]!.total;
    return [{ entry, score: entry.line.score, lines: added + removed, bytes }];
  });
  if (sized.length < accepted.length) {
    return { words: "This page cannot size every patch. guildhall status names the winner." };
  }
  const best = winnerOf(sized);
  if (!best) return { words: "No accepted entry beats the unpatched tree, so none is taken." };
  const why = best.score ? "the lowest score" : "the smallest accepted patch";
  const verb = task.outcome ? "wins" : "leads";
  return { best: best.entry, words: `Entry ${best.entry.line.label.entry} ${verb}, with ${why}.` };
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
