import { type BatchState, postOnce } from "../../client/hire/batch.ts";
import { serveDuties } from "../../client/hire/duties.ts";
import type { Runner } from "../../client/hire/follow.ts";
import { watchBatch } from "../../client/hire/watch_batch.ts";
import { inParallel } from "../../client/transport/in_parallel.ts";
import { Budget } from "../../client/work/budget.ts";
import { type BatchTask, costOf } from "../../protocol/mission/batch.ts";
import { postIdOf } from "../../protocol/mission/batch_label.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { BatchProgress } from "../output/batch_progress.ts";
import { dutyNotice } from "../output/step_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { uploadProgress } from "../output/upload_progress.ts";
import type { LocalRunner } from "../work/runner.ts";
import { jobsOf } from "./pool.ts";
import { Questions } from "./questions.ts";
import type { TaskBranches } from "./task_branches.ts";
import { labelsOf } from "./task_mission.ts";
import type { TaskNotes } from "./task_notes.ts";
import type { PostContext, TaskPosts } from "./task_posts.ts";
import { Vacancies } from "./vacancies.ts";

/** How often the tests may fail to run for one task before the batch stops waiting for it. */
const OBSTACLES = 2;

export interface BatchRun extends PostContext {
  readonly posts: TaskPosts;
  readonly runner: LocalRunner;
  readonly branches: TaskBranches;
  readonly notes: TaskNotes;
  readonly terminal: Terminal;
}

export interface Ran {
  readonly batch: BatchState;
  /** Why it stopped with tasks still open. */
  readonly stopped?: "interrupted" | "budget" | "obstacle";
}

/** Posts, works, tests and makes branches, all at once, until no task can move. */
export async function runBatch(run: BatchRun, start: BatchState): Promise<Ran> {
  const { plan, agent, pool, runner, branches, notes, terminal, aside } = run;
  const ended = new AbortController();
  const signal = AbortSignal.any([terminal.interrupted, ended.signal]);
  const failures: unknown[] = [];
  const guarded = (work: Promise<unknown>): Promise<unknown> =>
    work.catch((error) => {
      if (!signal.aborted) failures.push(error);
      ended.abort();
    });
  for (const label of plan.tasks.flatMap((_, index) => labelsOf(plan, index))) {
    notes.tasks.set(missionIdOf(agent.id, postIdOf(label)), label.task);
  }
  const obstacles = new Map<string, number>();
  const helpers = pool?.run(runner.tester, budgetOf(run, start), signal).map(guarded) ?? [];
  const work = [guarded(postAll(run, signal)), guarded(serve(run, obstacles, signal, guarded))];
  let isSpent = false;
  if (pool) Promise.all([...helpers, work[0]]).then(() => isSpent = true);

  const planned = new Map(plan.tasks.map((task) => [task.id, task]));
  const isDue = ({ id, round, missions, outcome }: BatchTask): boolean =>
    !!outcome && !branches.results.has(id) && round === planned.get(id)?.round &&
    missions.length === planned.get(id)!.entries;
  let ran: Ran = { batch: start, stopped: "interrupted" };
  const watch = async (): Promise<void> => {
    using progress = new BatchProgress(terminal, notes.activityOf, !!pool);
    const vacancies = pool ? undefined : new Vacancies(agent, notes.say);
    let wasSpent = false;
    for await (const batch of watchBatch(agent, plan.name, signal)) {
      ran = { ...ran, batch };
      await aside.look(agent, batch);
      const lost = aside.tasksIn(plan.name);
      const tasks = batch.tasks.filter(({ id }) => !lost.has(id));
      const open = tasks.flatMap(({ missions }) => missions).filter((each) => !each.closedAt);
      await notes.refresh(open.filter(({ holder }) => holder).map(({ mission }) => mission));
      progress.update(batch, agent.now());
      await vacancies?.update({ ...batch, tasks }).catch(aside.note);
      const settle = (task: BatchTask): Promise<void> => branches.settle(task).catch(aside.note);
      await inParallel(tasks.filter(isDue), jobsOf(plan), settle);
      const isOver = plan.tasks.every(({ id }) => branches.results.has(id) || lost.has(id));
      if (isOver) return void (ran = { batch });
      const isHeldUp = open.length > 0 &&
        open.every(({ mission }) => (obstacles.get(mission) ?? 0) >= OBSTACLES);
      if (signal.aborted) return;
      if (wasSpent || isHeldUp) {
        return void (ran = { batch, stopped: isHeldUp ? "obstacle" : "budget" });
      }
      // The helpers' last moves may be newer than this reading.
      wasSpent = isSpent;
    }
  };
  await guarded(watch());
  ended.abort();
  await Promise.all([...helpers, ...work]);
  if (failures.length > 0) throw failures[0];
  return ran;
}

/** It counts what the batch has cost so far, so that resuming does not renew it. */
function budgetOf({ plan: { flags }, notes }: BatchRun, start: BatchState): Budget | undefined {
  if (flags.budget === undefined) return undefined;
  const budget = new Budget(flags.budget, notes.say);
  budget.count({ costUsd: costOf(start.tasks) ?? 0 });
  return budget;
}

async function postAll(run: BatchRun, signal: AbortSignal): Promise<void> {
  const { plan, agent, posts, notes, terminal } = run;
  let isFirst = plan.hall !== undefined;
  for (const prepared of posts.take()) {
    const mission = await postOnce(agent, prepared, {
      signal,
      onProgress: uploadProgress(terminal),
      onWait: () => notes.say("The hall's quota is used up, so the rest is posted as it allows."),
    });
    if (!isFirst) continue;
    isFirst = false;
    const { roles: [role] } = await agent.hall.query("mission.helpers", { mission });
    const skills = prepared.posting.roles[0]!.skills.join(", ");
    notes.say(
      `Active helpers with the skill ${skills}: ${role!.active}.` +
        (role!.active > 0
          ? ""
          : " The tasks wait for one. To ask for another skill, use --skills."),
    );
  }
}

function serve(
  { plan, agent, runner, notes, terminal, aside }: BatchRun,
  obstacles: Map<string, number>,
  signal: AbortSignal,
  inBackground: (work: Promise<unknown>) => unknown,
): Promise<void> {
  const questions = new Questions(terminal, signal);
  const runTests: Runner = async (job, check, stop) => {
    const run = await notes.about(job.mission, () => runner.run(job, check, stop));
    if ("result" in run) obstacles.delete(job.mission);
    else obstacles.set(job.mission, (obstacles.get(job.mission) ?? 0) + 1);
    return run;
  };
  return serveDuties(agent, {
    wants: (mission) => notes.tasks.has(mission) && !aside.ids.has(mission),
    onRolledBack: aside.note,
    runner: runTests,
    // The tester has a narrower limit of its own.
    atOnce: Math.max(16, 4 * jobsOf(plan)),
    onDuty(moves, duty): void {
      const { id, mission } = moves.mirror;
      if (duty.action === "say") {
        inBackground(questions.ask(notes.tasks.get(id)!, moves).catch(aside.note));
      } else terminal.progress(dutyNotice(mission, { ...duty, duty: true }));
    },
  }, signal);
}
