import type { BatchState } from "../../client/hire/batch.ts";
import { shellWord } from "../../protocol/manifest/connections.ts";
import { costOf } from "../../protocol/mission/batch.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import { asideJson, asideLines } from "../batches/rolled_back_missions.ts";
import type { Merged } from "../hire/merge.ts";
import type { Plan } from "../hire/plan.ts";
import type { Ran } from "../hire/run_batch.ts";
import type { BranchedResult } from "../hire/task_branches.ts";
import { batchLines, inColumns, tallyOf } from "./batch_lines.ts";
import type { Terminal } from "./terminal.ts";

/** The last reasons are the ones that ended a task. Its JSON has them all. */
const SHOWN_REASONS = 4;
const STOPPED = {
  interrupted: "Stopped. Run the same command to carry on: nothing is done twice.",
  budget: "The budget is spent. Run the same command with a higher --budget to carry on.",
  obstacle: "The tests cannot run here, as is said above. Mend that, and run the same command.",
} as const;

export interface BatchReport extends Ran {
  readonly results: readonly BranchedResult[];
  /** Absent for a batch that `hire` did not post. */
  readonly plan?: Plan;
  readonly merge?: Merged;
  /** The missions that the hall has rolled back. */
  readonly setAside: ReadonlySet<string>;
  readonly now: number;
}

/** What passed and what was shown of it, what failed and why, and the next command. */
export function answerBatch(report: BatchReport, terminal: Terminal): void {
  const { results, plan, merge, stopped, setAside } = report;
  const isDone = !stopped && setAside.size === 0 && !merge?.left.length &&
    results.every(({ outcome, branch }) => outcome === "completed" && (!plan || branch));
  terminal.answer(batchData(report), batchSummary(report), isDone);
}

export function batchData({ batch, results, plan, merge, setAside, now }: BatchReport): object {
  return {
    batch: batch.name,
    base: plan?.base,
    tasks: [
      ...results.map(({ task, mission, outcome = null, branch = null, why, warning }) => {
        const { holder, attempt, status, shown, score, waits, postedAt, closedAt = now } = mission;
        return {
          ...{ id: task.id, mission: mission.mission, outcome, branch, status, round: task.round },
          holder: holder && { id: holder, name: batch.agents[holder]?.name },
          ...{ attempt, ageMs: closedAt - postedAt, costUsd: costOf([task]) },
          ...{ shown, score, why, warning, waits },
          entries: task.missions.length > 1 ? task.missions : undefined,
        };
      }),
      ...unposted(batch, plan).map((id) => (
        { id, mission: null, outcome: null, branch: null, status: "not_posted" }
      )),
    ],
    merge,
    ...asideJson(setAside),
  };
}

export function batchSummary(report: BatchReport): string[] {
  const { batch, results, plan, merge, now } = report;
  const lines = new Map(
    batchLines(batch, now, plan && !plan.hall).map((line) => [line.mission.mission, line]),
  );
  const rows = results.flatMap((result) =>
    result.task.missions.map((mission) => {
      const { task, state, holder, attempt, time, cost, waits } = lines.get(mission.mission)!;
      const isChosen = mission === result.mission;
      const shown = state === "completed" ? mission.shown : waits;
      const branch = isChosen ? result.branch : undefined;
      return {
        cells: [task, state, holder, attempt, time, cost, branch ?? "", shown ?? ""],
        below: mission === result.task.missions.at(-1) ? reasonsOf(result) : [],
      };
    })
  );
  const table = inColumns(rows.map(({ cells }) => cells));
  const waiting = unposted(batch, plan).length;
  const tasks = results.map(({ task, outcome }) => ({ ...task, outcome }));
  const tally = [tallyOf(tasks), waiting > 0 && `${waiting} not posted yet`].filter(Boolean);
  return [
    ...rows.flatMap(({ below }, at) => [table[at]!, ...below.map((line) => `    ${line}`)]),
    "",
    `${batch.name}: ${tally.join(", ")}.`,
    ...merge ? mergeLines(merge) : [],
    ...asideLines(report.setAside),
    ...nextSteps(report),
  ];
}

function reasonsOf({ why, warning }: BranchedResult): string[] {
  return [...why.slice(-SHOWN_REASONS), ...warning?.split("\n") ?? []];
}

function unposted({ tasks }: BatchState, plan: Plan | undefined): string[] {
  const posted = new Set(tasks.map(({ id }) => id));
  return plan?.tasks.map(({ id }) => id).filter((id) => !posted.has(id)) ?? [];
}

function mergeLines({ branch, merged, left }: Merged): string[] {
  return [
    `The branch ${branch} has ${counted(merged.length, "task")}, tested together.`,
    ...left.map(({ id, message }) => `    ${id} is left out. ${message}`),
  ];
}

function nextSteps({ batch: { name }, results, plan, merge, stopped }: BatchReport): string[] {
  if (stopped) return [STOPPED[stopped]];
  const failed = results.find(({ outcome }) => outcome && outcome !== "completed");
  const branches = results.flatMap(({ branch }) => branch ?? []);
  const made = merge?.branch ?? (branches.length === 1 ? branches[0] : undefined);
  const isOpen = results.some(({ outcome }) => !outcome);
  return [
    failed && `To see a failure: guildhall show ${failed.mission.mission}, or logs with that id`,
    failed && plan?.flags.run !== undefined &&
    "--run starts outside the repository. It must edit the copy in ./inputs/repo.",
    failed && `To try what failed again, with the reasons: guildhall retry ${name}`,
    made !== undefined && `To take the work: git merge ${shellWord(made)}`,
    !made && branches.length > 1 && !isOpen &&
    "To stack the branches, testing after each, run the same hire with: --merge BRANCH",
    !plan && `To collect the outputs: guildhall follow --batch ${name}`,
  ].filter((line) => typeof line === "string");
}
