import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { resultingOutcome } from "../../protocol/mission/batch.ts";
import { batchAddress } from "../../protocol/mission/batch_label.ts";
import { GuildError } from "../../protocol/errors.ts";
import { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { localRunner } from "../commands/runner_flags.ts";
import { confinementOf } from "../commands/sandbox_flags.ts";
import { entryAt } from "../files/paths.ts";
import type { Repository } from "../files/repository.ts";
import type { Home } from "../home/home.ts";
import { RunLogs } from "../logs/run_logs.ts";
import { answerBatch } from "../output/batch_summary.ts";
import { publishedLines, readersOf } from "../output/published_text.ts";
import type { Terminal } from "../output/terminal.ts";
import { withProgramsOf } from "../work/toolchains.ts";
import { expectMergeable, mergeTasks } from "./merge.ts";
import { OwnHall } from "./own_hall.ts";
import type { BatchFolder, Plan } from "./plan.ts";
import { commandsOf, jobsOf, Pool } from "./pool.ts";
import type { Replanned } from "./replanning.ts";
import { runBatch } from "./run_batch.ts";
import { expectSoundTasks } from "./soundness.ts";
import { TaskBranches } from "./task_branches.ts";
import { TaskNotes } from "./task_notes.ts";
import { TaskPosts } from "./task_posts.ts";
import { resultUnlessAside } from "./task_results.ts";

export interface Hiring {
  readonly home: Home;
  /** The caller holds its lock. */
  readonly folder: BatchFolder;
  readonly repository: Repository;
  /** The joined hall's address. Absent for `hire`'s own. */
  readonly hall: string | undefined;
  /** What to do, given where the batch stands and which of its tasks have failed. */
  replan(batch: BatchState, failed: ReadonlySet<string>): Replanned;
}

/** All that `hire` and `retry` do, from the baseline to the answer. */
export async function carryOut(hiring: Hiring, terminal: Terminal): Promise<void> {
  const { home, folder, repository } = hiring;
  const { interrupted: signal } = terminal;
  const report = (line: string): void => terminal.progress(line);
  await using own = hiring.hall ? undefined : await OwnHall.open(home, { listen: true });
  const agent = await own?.requester() ?? await joinedAgent(home, hiring.hall!, terminal);
  const aside = new RolledBackMissions(terminal, home);
  const start = await aside.readBatch(agent, folder.name);
  const { plan, notes: remarks } = hiring.replan(start, failedIn(start));
  remarks.forEach(report);
  if (plan.hall && plan.flags.budget !== undefined) {
    throw new GuildError("invalid_input", "--budget cannot stop the joined hall's helpers.", {
      next: "Leave it out: each of them sets its own, with guildhall work --budget.",
    });
  }
  // A script that --run names is found from that folder, also when `retry` is run from another.
  Deno.chdir(entryAt(plan.folder) ? plan.folder : plan.repo);
  const { merge: branch } = plan.flags;
  if (branch !== undefined) await expectMergeable(repository, branch, plan.base);

  const { logsFolder } = home;
  const notes = new TaskNotes(logsFolder, report);
  const pool = own && await Pool.ready(plan, { hall: own, folder: folder.path, logsFolder, notes });
  const context = { plan, repository, agent, pool, aside };
  const posts = await TaskPosts.due(context, start);
  const confinement = pool?.confinement ?? await confinementOf(plan.flags);
  const sandbox = withProgramsOf(confinement.sandbox, commandsOf(plan), notes.say);
  await using runner = await localRunner({ ...confinement, sandbox }, {
    missions: posts.drafts.map(({ prepared }) => prepared),
    home,
    jobs: jobsOf(plan),
    logs: new RunLogs(logsFolder),
    isQuiet: true,
  }, notes.say);
  if (posts.drafts.length > 0) {
    report("Running the tests before any work.");
    (await expectSoundTasks(posts, runner, signal)).forEach(report);
    noticesOf(plan, agent, posts).forEach(notes.say);
  }
  await folder.keepPlan(plan);
  const page = batchAddress(agent.id, plan.name);
  report(`Watch the batch ${plan.name} at ${await own?.linkTo(page, agent) ?? plan.hall + page}`);

  const branches = new TaskBranches({ ...context, home, folder }, await folder.branches());
  const ran = await runBatch({ ...context, posts, runner, branches, notes, terminal }, start);
  const tasks = branch === undefined || ran.stopped ? [] : await branches.toMerge();
  const stack = { repository, base: plan.base, tasks, tester: runner.tester, signal, report };
  const merge = tasks.length > 0 ? await mergeTasks({ ...stack, branch: branch! }) : undefined;
  if (plan.isRetrying && !ran.stopped) await folder.keepPlan({ ...plan, isRetrying: false });
  const results = await Promise.all(
    ran.batch.tasks.map((task) =>
      branches.results.get(task.id) ?? resultUnlessAside(agent, task, aside)
    ),
  );
  answerBatch({ ...ran, results, plan, merge, setAside: aside.ids, now: agent.now() }, terminal);
}

async function joinedAgent(home: Home, hall: string, terminal: Terminal): Promise<Agent> {
  const agent = await home.agent(terminal, true);
  if ((agent.hall as HttpHall).url === hall) return agent;
  throw new GuildError("wrong_hall", `The batch is on the hall at ${hall}.`, {
    next: `Go back to it with: guildhall join --hall ${hall}`,
  });
}

function failedIn({ tasks }: BatchState): Set<string> {
  const failed = new Set<string>();
  for (const task of tasks) {
    const outcome = resultingOutcome(task);
    if (outcome && outcome !== "completed") failed.add(task.id);
  }
  return failed;
}

/** What the user should know of what is about to be posted. */
function noticesOf({ hall, flags }: Plan, { info }: Agent, { drafts }: TaskPosts): string[] {
  const warnings = drafts.flatMap(({ prepared }) => prepared.warnings);
  if (!hall) return warnings;
  return [
    ...publishedLines(drafts[0]!.prepared),
    ...warnings,
    `The tasks and the repository's files can be read by ${readersOf(info, hall)}.`,
    ...flags.sandbox ? [] : ["With no sandbox, a helper's code runs here with your files."],
  ];
}
