import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import { IF_RESTORED } from "../../client/rolled_back.ts";
import { type Answer, type Next, paged } from "../../client/tools/result.ts";
import { type BatchTask, costOf } from "../../protocol/mission/batch.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import type { Plan } from "../hire/plan.ts";
import { resultOf } from "../hire/task_results.ts";
import type { HireProcess } from "./hire_process.ts";

const SHOWN_REASONS = 3;
const TEXT_CHARS = 500;
const SHOWN_LEFT_OUT = 5;

export interface BatchReading {
  readonly agent: Agent;
  readonly batch: BatchState;
  /** Absent for a batch that `post` made. */
  readonly plan: Plan | undefined;
  readonly branches: ReadonlyMap<string, string>;
  readonly isRunning: boolean;
  /** How many tasks `batch` leaves out, as the hall has rolled them back. */
  readonly setAside: number;
  readonly process: HireProcess | undefined;
}

/** The missions of a task whose helper waits for an answer. */
export function askingIn({ missions }: BatchTask): BatchTask["missions"] {
  return missions.filter(({ waits }) => waits.some(({ what }) => what === "answer"));
}

export function hasFailed({ outcome }: Pick<BatchTask, "outcome">): boolean {
  return !!outcome && outcome !== "completed";
}

/** A batch as a model reads it: questions first, then failures, then the rest. */
export async function batchAnswer(reading: BatchReading, offset: number): Promise<Answer> {
  const { batch, plan, isRunning, process, setAside } = reading;
  const rows: Row[] = [];
  for (const task of batch.tasks) rows.push(await rowOf(task, reading));
  const rank = (row: Row): number => row.question ? 0 : hasFailed(row) ? 1 : 2;
  rows.sort((a, b) => rank(a) - rank(b));

  const tasks = Math.max(rows.length + setAside, plan?.tasks.length ?? 0);
  const failed = rows.filter(hasFailed).length;
  const completed = rows.filter(({ outcome }) => outcome === "completed");
  const open = tasks - failed - completed.length - setAside;
  const unbranched = plan && !isRunning ? completed.find(({ branch }) => !branch) : undefined;
  const state = isRunning ? "running" : open > 0 ? "stopped" : "ended";
  const args = { batch: batch.name };
  const steps: (Next | false | undefined)[] = [
    rows[0]?.question !== undefined && {
      tool: "guild_say",
      args: { mission: rows[0].mission },
      due: true,
      note: "Answer as text. After a minute, the helper is told to use its own judgement.",
    },
    isRunning && { tool: "guild_get_batch", args, note: "To wait for more." },
    plan && !isRunning && failed + open > 0 && { tool: "guild_retry_batch", args },
    unbranched && { tool: "guild_make_branch", args: { mission: unbranched.mission } },
  ];
  const { merge, refusal } = process ?? {};
  const isFirst = offset === 0;
  const showsLog = isFirst && (state !== "ended" || unbranched || refusal);
  return paged(
    rows,
    offset,
    { tool: "guild_get_batch", args: { ...args, seconds: 0 } },
    (some) => ({
      ...{ ...args, state, tasks, completed: completed.length, failed, open },
      setAside: setAside || undefined,
      costUsd: costOf(batch.tasks),
      merge: merge &&
        { branch: merge.branch, merged: merge.merged.length, left: merge.left.length },
      note: setAside > 0
        ? `The hall has rolled some tasks back, so they are set aside. Tell the user: ${IF_RESTORED}`
        : state === "ended" && completed.length > 0
        ? "Read a branch's diff before you merge it: other agents wrote it."
        : undefined,
      untrusted: {
        tasks: some,
        leftOutOfMerge: isFirst
          ? merge?.left.slice(0, SHOWN_LEFT_OUT).map(({ id, message }) =>
            clip(`${id}: ${message}`, 200)
          )
          : undefined,
        log: showsLog ? process?.log.slice(-4) : undefined,
      },
      next: steps.filter((step) => !!step),
    }),
  );
}

interface Row extends Pick<BatchTask, "id" | "outcome"> {
  readonly mission: string;
  readonly branch?: string;
  readonly waitsFor?: string[];
  readonly shown?: string;
  readonly question?: string;
  readonly why?: string[];
}

async function rowOf(task: BatchTask, { agent, branches }: BatchReading): Promise<Row> {
  const { mission: chosen, outcome, why } = await resultOf(agent, task);
  const [asking] = askingIn(task);
  const { mission, waits, shown } = asking ?? chosen;
  const view = asking && await agent.hall.query("mission.get", { mission });
  const question = view?.messages.findLast(({ kind }) => kind === "question")?.text;
  return {
    ...{ id: task.id, mission, outcome, branch: branches.get(task.id), shown },
    waitsFor: outcome ? undefined : waits.map(({ what }) => what),
    question: question && clip(question, 2 * TEXT_CHARS),
    why: why[0] ? why.slice(-SHOWN_REASONS).map((line) => clip(line, TEXT_CHARS)) : undefined,
  };
}
