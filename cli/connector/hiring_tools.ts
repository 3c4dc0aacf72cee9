import { isDeepStrictEqual } from "node:util";
import { watchBatch } from "../../client/hire/watch_batch.ts";
import type { HiringTools } from "../../client/tools/context.ts";
import type { Answer } from "../../client/tools/result.ts";
import { pause } from "../../client/transport/pause.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { ToolInput } from "../../protocol/manifest/tools.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import { parse } from "../../protocol/parse.ts";
import { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { expectBranchName } from "../files/branch_name.ts";
import { Repository } from "../files/repository.ts";
import { applyMission } from "../hire/apply.ts";
import { ownHallAgent } from "../hire/find_agent.ts";
import { BatchFolder, type Plan, type PoolFlags } from "../hire/plan.ts";
import { readRequest } from "../hire/request.ts";
import type { Home } from "../home/home.ts";
import { askingIn, batchAnswer, hasFailed } from "./batch_answer.ts";
import type { ConnectorHalls } from "./halls.ts";
import { argumentsOf, writeBacklog } from "./hire_arguments.ts";
import { HireProcess } from "./hire_process.ts";
import type { WorkingFolder } from "./working_folder.ts";

/** How long a call waits for the first run of the tests, under a client's own time limit. */
const START_WAIT_MS = 45_000;
const POLL_MS = 100;
const BATCHES_AT_ONCE = 4;

export interface HiringPlace {
  readonly home: Home;
  readonly folder: WorkingFolder;
  readonly halls: ConnectorHalls;
  /** Of whoever started the connector. No input of a tool adds to them. */
  readonly flags: PoolFlags;
  readonly stop: AbortSignal;
}

/** Hiring for the repositories in a connector's working folder. */
export class ConnectorHiring implements HiringTools, AsyncDisposable {
  readonly #processes = new Map<string, HireProcess>();

  constructor(private readonly place: HiringPlace) {}

  async guild_hire(input: ToolInput<"guild_hire">, signal: AbortSignal): Promise<Answer> {
    const { home, folder, flags: pool } = this.place;
    const { test, setup, score, bestOf, merge } = input;
    const name = input.name === undefined ? undefined : parse(BatchName, input.name, "The name");
    const repo = await this.#repositoryAt(input.repo);
    const scratch = await Deno.makeTempDir({ prefix: "guildhall-backlog-" });
    const clear = (): Promise<void> => Deno.remove(scratch, { recursive: true });
    let process: HireProcess | undefined;
    try {
      const { path: each, warnings } = await writeBacklog(input, folder, scratch);
      if (pool.with === undefined && pool.run === undefined) await this.#expectJoinedHall();
      const flags = { ...pool, each, test, setup, score, bestOf, merge, repo, name };
      const { plan } = await readRequest(undefined, flags, home);
      const before = await this.#planOf(plan.name);
      if (merge !== undefined && merge !== before?.flags.merge) await expectNewBranch(repo, merge);
      process = this.#start(plan.name, ["hire", ...argumentsOf({ ...flags, name: plan.name })]);
      return await this.#started(plan.name, process, warnings, signal);
    } finally {
      if (process) process.ended.then(clear).catch(console.error);
      else await clear();
    }
  }

  async guild_retry_batch(
    { batch }: ToolInput<"guild_retry_batch">,
    signal: AbortSignal,
  ): Promise<Answer> {
    const plan = await this.#planOf(batch);
    if (!plan) {
      throw new GuildError("not_found", `No batch ${batch} was hired for here.`, {
        where: "batch",
        next: "Give the name that guild_hire answered with.",
      });
    }
    // `retry` takes the batch's own flags, which may allow more than the connector's.
    const allowed = (flags: PoolFlags): string[] =>
      argumentsOf({ ...flags, merge: undefined }).sort();
    if (
      plan.folder !== Deno.cwd() ||
      !isDeepStrictEqual(allowed(plan.flags), allowed(this.place.flags))
    ) {
      throw new GuildError(
        "wrong_state",
        `The batch ${batch} has other flags than the connector.`,
        {
          next: "Call guild_hire with its name and tasks first, which gives it the connector's. " +
            `Or ask your user to run: guildhall retry ${batch}`,
        },
      );
    }
    if (plan.hall) await this.#expectJoinedHall();
    return await this.#started(batch, this.#start(batch, ["retry", batch]), [], signal);
  }

  async guild_get_batch(
    { batch: name, seconds, offset }: ToolInput<"guild_get_batch">,
    signal: AbortSignal,
  ): Promise<Answer> {
    const { home, halls } = this.place;
    const until = Date.now() + seconds * 1000;
    const process = this.#processes.get(name);
    if (process && await isStillStarting(process, until, signal)) {
      return startingAnswer(name, process, []);
    }
    if (process?.refusal) {
      // It is told once, and the batch as it stands after that.
      this.#processes.delete(name);
      throw process.refusal;
    }
    const plan = await this.#planOf(name);
    const own = plan && !plan.hall ? await ownHallAgent(home) : undefined;
    const agent = own ?? (await halls.joined()).agent;
    const folder = new BatchFolder(home, name);
    const isRunning = async (): Promise<boolean> =>
      process && process.stage !== "ended" ? true : !!plan && await folder.isRunning();

    // The answer says what is set aside.
    const aside = new RolledBackMissions({ progress(): void {} }, home);
    const first = await (plan ? aside.readBatch(agent, name) : aside.expectBatch(agent, name));
    const failed = aside.restOf(first).tasks.filter(hasFailed);
    for await (const whole of watchBatch(agent, name, signal)) {
      const { tasks } = aside.restOf(whole);
      const isNews = tasks.some((task) => askingIn(task).length > 0) ||
        tasks.filter(hasFailed).length > failed.length;
      const isOver = plan ? !await isRunning() : tasks.every(({ outcome }) => outcome);
      if (isNews || isOver || Date.now() >= until) break;
    }
    if (process?.refusal) {
      return await this.guild_get_batch({ batch: name, seconds, offset }, signal);
    }
    // In this order, a batch that is said to have ended has all its branches.
    const wasRunning = await isRunning();
    const batch = aside.restOf(await aside.readBatch(agent, name));
    return await batchAnswer({
      ...{ agent, batch, plan, process },
      setAside: aside.tasksIn(name).size,
      isRunning: plan ? wasRunning : batch.tasks.some(({ outcome }) => !outcome),
      branches: await folder.branches(),
    }, offset);
  }

  async guild_make_branch(
    { mission, branch, repo }: ToolInput<"guild_make_branch">,
  ): Promise<Answer> {
    const { home, halls } = this.place;
    const options = { branch, repo: await this.#repositoryAt(repo) };
    const { agent } = await halls.withMission(mission);
    const { patches, warnings, ...made } = await applyMission(agent, home, mission, options);
    return { ...made, untrusted: { patches, warnings }, next: [] };
  }

  /** Waits for the batches to stop, once `stop` has told them to. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([...this.#processes.values()].map(({ ended }) => ended));
  }

  #start(name: string, args: readonly string[]): HireProcess {
    this.place.stop.throwIfAborted();
    const live = [...this.#processes].filter(([, { stage }]) => stage !== "ended");
    const names = live.map(([name]) => name);
    if (names.includes(name)) {
      throw new GuildError("wrong_state", `The batch ${name} is running already.`, {
        next: "Wait for it with guild_get_batch.",
      });
    }
    if (names.length >= BATCHES_AT_ONCE) {
      throw new GuildError(
        "limit_reached",
        `A connector runs ${BATCHES_AT_ONCE} batches at once.`,
        {
          next: `Wait with guild_get_batch for one of: ${names.join(", ")}.`,
        },
      );
    }
    const process = new HireProcess(args, this.place.stop);
    this.#processes.set(name, process);
    return process;
  }

  async #started(
    name: string,
    process: HireProcess,
    warnings: readonly string[],
    signal: AbortSignal,
  ): Promise<Answer> {
    await isStillStarting(process, Date.now() + START_WAIT_MS, signal);
    if (!process.refusal) return startingAnswer(name, process, warnings);
    this.#processes.delete(name);
    throw process.refusal;
  }

  /** Throws if the batch reads anything outside the working folder. */
  async #planOf(name: string): Promise<Plan | undefined> {
    const { home, folder } = this.place;
    const plan = await new BatchFolder(home, parse(BatchName, name, "The batch")).plan();
    const paths = plan
      ? [plan.repo, ...new Set(plan.tasks.flatMap(({ hidden }) => hidden ?? []))]
      : [];
    if (paths.every((path) => folder.holds(path))) return plan;
    throw new GuildError("invalid_input", `The batch ${name} reads outside the working folder.`, {
      next: "Use another name, or leave that batch to your user.",
    });
  }

  async #repositoryAt(path: string): Promise<string> {
    const { folder } = this.place;
    const whole = folder.whole(path, { mayHoldSecret: true });
    if (folder.holds((await Repository.open(whole)).root)) return whole;
    throw new GuildError("invalid_input", "The repository begins outside the working folder.", {
      where: "repo",
      next: "Ask your user to start the connector at the repository's top, or with --root.",
    });
  }

  /** `hire` posts to the hall that was joined last, which must be the connector's. */
  async #expectJoinedHall(): Promise<void> {
    const { origin } = await this.place.halls.joined();
    if (await this.place.home.currentHall() === origin) return;
    throw new GuildError("wrong_hall", "The hall that was joined last is not the connector's.", {
      next: `Ask your user to run: guildhall join --hall ${origin}`,
    });
  }
}

/** `--merge` moves a branch that exists, which is for the user to ask. */
async function expectNewBranch(repo: string, branch: string): Promise<void> {
  expectBranchName(branch);
  if (!await (await Repository.open(repo)).has(`refs/heads/${branch}`)) return;
  throw new GuildError("wrong_state", `The branch ${branch} exists.`, {
    where: "merge",
    next: "Name a new branch.",
  });
}

async function isStillStarting(
  process: HireProcess,
  until: number,
  signal: AbortSignal,
): Promise<boolean> {
  while (process.stage === "starting" && Date.now() < until && !signal.aborted) {
    await pause(POLL_MS, signal);
  }
  return process.stage === "starting";
}

function startingAnswer(batch: string, process: HireProcess, warnings: readonly string[]): Answer {
  const isStarting = process.stage === "starting";
  return {
    batch,
    state: isStarting ? "starting" : "running",
    note: isStarting
      ? "The tests are still being run before any work, so the tasks may yet be refused."
      : "It runs while this connector does.",
    untrusted: { notes: [...warnings, ...isStarting ? process.log : process.notes] },
    next: [{ tool: "guild_get_batch", args: { batch }, due: true }],
  };
}
