import { basename, dirname, extname, resolve } from "node:path";
import { type BacklogTask, readBacklog } from "../../client/hire/backlog.ts";
import { GuildError } from "../../protocol/errors.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import { parse } from "../../protocol/parse.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import { readFile } from "../files/named_file.ts";
import { entryAt, findProgram, realPath } from "../files/paths.ts";
import { Repository } from "../files/repository.ts";
import type { Home } from "../home/home.ts";
import { type Assignment, type Plan, PoolFlags } from "./plan.ts";

export interface HireFlags extends PoolFlags {
  readonly each?: string;
  readonly test?: string;
  readonly setup?: string;
  readonly fix?: string[];
  readonly hidden?: string;
  readonly allow?: string[];
  readonly repo?: string;
  readonly name?: string;
  readonly bestOf?: number;
  readonly score?: string;
}

export interface HireRequest {
  /** As if the batch were new. */
  readonly plan: Plan;
  readonly repository: Repository;
  readonly warnings: readonly string[];
}

/** What `hire`'s arguments ask for. It reads the backlog and the repository, and changes nothing. */
export async function readRequest(
  task: string | undefined,
  flags: HireFlags,
  home: Home,
): Promise<HireRequest> {
  const backlog = await backlogOf(task, flags.each);
  const repository = await Repository.open(flags.repo ?? ".");
  const [base, uncommitted] = await Promise.all([repository.head(), repository.uncommitted()]);
  const tasks = backlog.tasks.map((row) => assignmentOf(row, flags));
  const hidden = new Set(tasks.flatMap((each) => each.hidden ?? []));
  for (const folder of hidden) await expectHidden(repository, base, folder);

  const pool = poolFlagsOf(flags);
  const hall = pool.with === undefined && pool.run === undefined ? await joined(home) : undefined;
  const asked = { repo: repository.root, base, hall, tasks };
  const name = flags.name === undefined
    ? nameFor(flags.each, [asked, pool.with, pool.run])
    : parse(BatchName, flags.name, "--name");
  const plan = {
    ...asked,
    name,
    folder: Deno.cwd(),
    flags: pool,
    tasks: tasks.map((each) => ({ ...each, round: 1 })),
    isRetrying: false,
  };
  const own = [...hidden, ...flags.each ? [resolve(flags.each)] : []];
  const leftOut = uncommitted.filter((path) => !own.includes(resolve(repository.root, path)));
  const warning = `Warning: the work starts from the commit ${base.slice(0, 12)}, and leaves out ` +
    `what is not committed: ${listed(leftOut, 5)}.`;
  return { plan, repository, warnings: [...backlog.warnings, ...leftOut[0] ? [warning] : []] };
}

/** With whole paths, which mean the same to a `retry` in another folder. */
export function poolFlagsOf(given: PoolFlags): PoolFlags {
  const flags = PoolFlags.parse(given);
  const isProgram = (name: string): boolean =>
    !name.includes("/") && findProgram(name, Deno.env.get("PATH") ?? "") !== undefined;
  const whole = (path: string): string => path && entryAt(path) ? resolve(path) : path;
  flags.share &&= flags.share.map((each) => isProgram(each) ? each : whole(each));
  flags.shareRw &&= flags.shareRw.map(whole);
  flags.allowGit &&= flags.allowGit.map(whole);
  return flags;
}

async function backlogOf(
  task: string | undefined,
  each: string | undefined,
): Promise<{ tasks: BacklogTask[]; warnings: string[] }> {
  if (each !== undefined && task === undefined) {
    return readBacklog({ name: basename(each), bytes: await readFile(each) });
  }
  if (each === undefined && task?.trim()) {
    return { tasks: [{ id: "task", task: task.trim() }], warnings: [] };
  }
  throw new GuildError("invalid_input", "Give either one task or a backlog.", {
    next: 'Write the task in quotes, as in guildhall hire "Fix the parser", or give --each FILE.',
  });
}

function assignmentOf(row: BacklogTask, flags: HireFlags): Assignment {
  const { id, task, test = flags.test, fix = flags.fix, allow = flags.allow } = row;
  if (test === undefined) {
    throw new GuildError("invalid_input", `Nothing says how to test ${JSON.stringify(id)}.`, {
      next: 'Add the command that runs the tests, as in --test "pytest" or --test "npm test".',
    });
  }
  const hidden = row.hidden === undefined
    ? flags.hidden && resolve(flags.hidden)
    : rowFolder(row.hidden, flags.each!);
  const { setup, score, bestOf: entries = 1 } = flags;
  return { id, task, test, setup, score, fix, hidden, allow, entries };
}

/** People write a row's path from the backlog's folder, or from here as they would the flag. */
function rowFolder(path: string, backlog: string): string {
  const [here, beside] = [resolve(path), resolve(dirname(backlog), path)];
  if (here === beside || !entryAt(beside)) return here;
  if (!entryAt(here)) return beside;
  throw new GuildError("invalid_input", `The hidden tests ${path} could be ${here} or ${beside}.`, {
    where: backlog,
    next: "Write the whole path.",
  });
}

async function expectHidden(repository: Repository, base: string, path: string): Promise<void> {
  if (!entryAt(realPath(path))?.isDirectory) {
    throw new GuildError("invalid_input", `There is no folder of hidden tests at ${path}.`, {
      where: path,
      next: "Name a folder that is laid out as the repository is, as in DIR/tests/test_more.py.",
    });
  }
  if (!await repository.tracks(base, path)) return;
  throw new GuildError("invalid_input", `${path} is committed, so helpers would read it.`, {
    where: path,
    next: "Keep hidden tests outside the repository, or untracked.",
  });
}

async function joined(home: Home): Promise<string> {
  const halls = await home.halls();
  if (halls) return halls.current;
  throw new GuildError("invalid_input", "Nobody is named to do the work, and no hall is joined.", {
    next: "Add --with claude or --run COMMAND, or join your team's hall with guildhall join.",
  });
}

/** The same for the same request, so that a command with no --name resumes too. */
function nameFor(backlog: string | undefined, request: unknown): string {
  const stem = backlog && basename(backlog, extname(backlog)).match(/[a-z0-9]+/gi)?.join("-");
  const hash = hexOf(digestOfJson(JSON.stringify(request))).slice(0, 6);
  return `${stem?.slice(0, 40) ?? "hire"}-${hash}`;
}
