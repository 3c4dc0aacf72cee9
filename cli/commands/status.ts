import type { Command } from "commander";
import type { Agent } from "../../client/agent.ts";
import { batchNamesOf, readBatch } from "../../client/hire/batch.ts";
import type { HttpHall } from "../../client/transport/http_hall.ts";
import { pause } from "../../client/transport/pause.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { resultingOutcome } from "../../protocol/mission/batch.ts";
import { batchAddress, BatchName } from "../../protocol/mission/batch_label.ts";
import { parse } from "../../protocol/parse.ts";
import { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { agentFor, ownHallAgent } from "../hire/find_agent.ts";
import { OwnHall } from "../hire/own_hall.ts";
import { BatchFolder } from "../hire/plan.ts";
import { resultUnlessAside } from "../hire/task_results.ts";
import { Home } from "../home/home.ts";
import { inColumns, tallyOf } from "../output/batch_lines.ts";
import { batchData, batchSummary } from "../output/batch_summary.ts";
import type { Terminal } from "../output/terminal.ts";

export function statusCommand(program: Command, terminal: Terminal): void {
  program.command("status")
    .description("show where each task of a batch stands, or list your batches")
    .argument("[batch]")
    .option("--web", "also give a link to its page, and keep hire's own hall open for it")
    .action((name: string | undefined, { web }: { web?: boolean }) =>
      name === undefined
        ? listBatches(terminal)
        : showBatch(parse(BatchName, name, "The batch"), !!web, terminal)
    );
}

async function showBatch(name: string, web: boolean, terminal: Terminal): Promise<void> {
  const home = new Home();
  const agent = await agentFor(home, terminal, { batch: name });
  const folder = new BatchFolder(home, name);
  const plan = await folder.plan();
  const aside = new RolledBackMissions(terminal, home);
  const batch = await (plan ? aside.readBatch(agent, name) : aside.expectBatch(agent, name));
  const branches = await folder.branches();
  const results = [];
  for (const task of batch.tasks) {
    results.push({ ...await resultUnlessAside(agent, task, aside), branch: branches.get(task.id) });
  }
  const report = { batch, results, plan, setAside: aside.ids, now: agent.now() };
  const isOver = results.length === plan?.tasks.length &&
    results.every(({ outcome, branch }) => outcome && (branch || outcome !== "completed"));
  const isStopped = plan && !isOver && !await folder.isRunning();
  terminal.answer(batchData(report), [
    ...batchSummary(report),
    ...isStopped ? ["It is not running. The hire or retry that began it carries it on."] : [],
  ]);
  if (web) await offerPage(home, agent, batchAddress(agent.id, name), terminal);
}

async function offerPage(
  home: Home,
  agent: Agent,
  page: string,
  terminal: Terminal,
): Promise<void> {
  if (agent !== await ownHallAgent(home)) {
    return terminal.progress(`${(agent.hall as HttpHall).url}${page}`);
  }
  await using hall = await OwnHall.open(home, { listen: true });
  terminal.progress(`Until you press Ctrl-C: ${await hall.linkTo(page, agent)}`);
  while (!terminal.interrupted.aborted) await pause(LIMITS.longestPollMs, terminal.interrupted);
}

async function listBatches(terminal: Terminal): Promise<void> {
  const home = new Home();
  const joined = await home.halls() && await home.agent(terminal);
  const batches = [];
  for (const agent of [await ownHallAgent(home), joined].filter((each) => each !== undefined)) {
    const hall = agent === joined ? (agent.hall as HttpHall).url : null;
    for (const name of await batchNamesOf(agent)) {
      const { tasks } = await readBatch(agent, name);
      const open = tasks.filter(({ outcome }) => !outcome).length;
      const completed = tasks.filter((task) => resultingOutcome(task) === "completed").length;
      batches.push({
        batch: name,
        hall,
        tasks: tasks.length,
        open,
        completed,
        tally: tallyOf(tasks),
      });
    }
  }
  const rows = batches.map(({ batch, hall, tally }) => [batch, tally, hall ?? ""]);
  terminal.answer({ batches }, rows.length > 0 ? inColumns(rows) : "You have no batch yet.");
}
