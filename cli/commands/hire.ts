import type { Command } from "commander";
import { stringify } from "yaml";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import { parse } from "../../protocol/parse.ts";
import { Repository } from "../files/repository.ts";
import { BUILT_IN_NAMES } from "../harnesses/catalog.ts";
import { carryOut } from "../hire/carry_out.ts";
import { BatchFolder, type PoolFlags } from "../hire/plan.ts";
import { resumed, retried } from "../hire/replanning.ts";
import { type HireFlags, poolFlagsOf, readRequest } from "../hire/request.ts";
import { retryPosted } from "../hire/retry_posted.ts";
import { missionOf } from "../hire/task_mission.ts";
import { Home } from "../home/home.ts";
import type { Terminal } from "../output/terminal.ts";
import {
  collect,
  commaList,
  dollars,
  jobCount,
  lengthOfTime,
  shellCommand,
  wholeNumber,
} from "./arguments.ts";
import { withSandboxFlags } from "./sandbox_flags.ts";

export function hireCommands(program: Command, terminal: Terminal): void {
  withPoolFlags(
    program.command("hire")
      .description("have tasks done in this repository, and get a tested branch for each")
      .argument("[task]", "what to do, in words")
      .option("--each <file>", "or a backlog: CSV, JSON Lines, Markdown, or gh issue list's JSON")
      .option("--test <command>", "runs the tests, with no network", shellCommand)
      .option("--setup <command>", "installs what they need, with the network", shellCommand)
      .option("--fix <name>", "a failing test to fix (repeatable; default: all that fail)", collect)
      .option("--hidden <dir>", "more tests, laid over the repository, that helpers never see")
      .option("--allow <glob>", "the only paths that may change (repeatable)", collect)
      .option("--repo <dir>", "the repository, whose HEAD the work starts from (default: here)")
      .option("--name <batch>", "the batch's name; the same name resumes it")
      .option("--best-of <n>", "give each task to n helpers", wholeNumber(1, LIMITS.contestEntries))
      .option("--score <command>", "prints a number last; the lowest wins", shellCommand)
      .option("--print", "print the missions that it would post, and do nothing"),
  ).action((task: string | undefined, flags: HireFlags & { print?: boolean }) =>
    hire(task, flags, terminal)
  );

  withPoolFlags(
    program.command("retry")
      .description(
        "post a batch's failed tasks again, with what went wrong; it remembers its flags",
      )
      .argument("<batch>"),
  ).action((name: string, flags: PoolFlags, command: Command) => {
    const typed = Object.entries(poolFlagsOf(flags))
      .filter(([flag]) => command.getOptionValueSource(flag) === "cli");
    return retry(parse(BatchName, name, "The batch"), Object.fromEntries(typed), terminal);
  });
}

function withPoolFlags(command: Command): Command {
  return withHelperFlags(command)
    .option(
      "--waive <glob>",
      "files to post although its scan finds something (repeatable)",
      collect,
    )
    .option("--merge <branch>", "then stack the accepted patches there, testing after each");
}

/** Who does a batch's work, and within what limits. */
export function withHelperFlags(command: Command): Command {
  return withSandboxFlags(
    command
      .option(
        "--with <list>",
        `harnesses to run here, as NAME[:MODEL]: ${BUILT_IN_NAMES.join(", ")}`,
      )
      .option(
        "--run <command>",
        "or a command, which edits the copy in ./inputs/repo; with neither, the joined hall's helpers",
        shellCommand,
      )
      .option(
        "--jobs <n>",
        "how many at once (default: the cores, up to 4)",
        jobCount,
      )
      .option("--time <duration>", "the longest that a helper may take (default: 1h)", lengthOfTime)
      .option("--budget <usd>", "start nothing new once the batch has cost this much", dollars)
      .option("--skills <a,b>", "what the joined hall's helpers need (default: code)", commaList),
  );
}

async function hire(
  task: string | undefined,
  flags: HireFlags & { print?: boolean },
  terminal: Terminal,
): Promise<void> {
  const home = new Home();
  const { plan, repository, warnings } = await readRequest(task, flags, home);
  for (const warning of warnings) terminal.progress(warning);
  if (flags.print) {
    const missions = plan.tasks.map((each) => missionOf(plan, each));
    return terminal.answer({ missions }, missions.map((each) => stringify(each)).join("---\n"));
  }
  const folder = new BatchFolder(home, plan.name);
  using _lock = await folder.lock();
  const before = await folder.plan();
  await carryOut({
    ...{ home, folder, repository, hall: plan.hall },
    replan: (batch, failed) => resumed(plan, before, batch, failed),
  }, terminal);
}

async function retry(name: string, typed: Partial<PoolFlags>, terminal: Terminal): Promise<void> {
  const home = new Home();
  const folder = new BatchFolder(home, name);
  if (!await folder.plan()) {
    const [flag] = Object.keys(typed);
    if (flag === undefined) return await retryPosted(name, terminal);
    throw new GuildError("invalid_input", `No batch ${name} was started by hire from this home.`, {
      next: "See your batches with guildhall status. One that post made takes no flags here.",
    });
  }
  using _lock = await folder.lock();
  const before = (await folder.plan())!;
  await carryOut({
    ...{ home, folder, repository: await Repository.open(before.repo), hall: before.hall },
    replan: (batch, failed) => retried(before, typed, batch, failed),
  }, terminal);
}
