import { join } from "node:path";
import pLimit from "p-limit";
import { runChecks } from "../../client/hire/follow.ts";
import type { Job } from "../../client/work/job.ts";
import type { Collected } from "../../client/work/omissions.ts";
import type { Moves } from "../../client/moves.ts";
import { pause } from "../../client/transport/pause.ts";
import type { LocalTools } from "../../client/tools/context.ts";
import { GuildError } from "../../protocol/errors.ts";
import { nextSteps } from "../../protocol/mission/next.ts";
import { localRunner } from "../commands/runner_flags.ts";
import { confinementOf, type SandboxFlags } from "../commands/sandbox_flags.ts";
import { folderInside } from "../files/confined_access.ts";
import { entryAt } from "../files/paths.ts";
import { Home } from "../home/home.ts";
import { RoleFolders } from "../work/role_folders.ts";
import { ROLES_FOLDER } from "../files/git_view.ts";
import type { WorkingFolder } from "./working_folder.ts";

const LOG_CHARS = 2000;
const RUNS_AT_ONCE = Math.min(4, navigator.hardwareConcurrency);

export interface DiskToolFlags extends SandboxFlags {
  /** Other people's missions whose commands this agent may run. */
  readonly allowRun?: string[];
}

interface BackgroundRun {
  readonly done: Promise<void>;
  readonly log: string[];
}

/** The connector's disk and sandbox. */
export class DiskTools implements LocalTools {
  readonly #folders: RoleFolders;
  readonly #limit = pLimit(RUNS_AT_ONCE);
  readonly #runs = new Map<string, BackgroundRun & { submission: string | undefined }>();

  constructor(
    private readonly folder: WorkingFolder,
    private readonly flags: DiskToolFlags,
    private readonly stop: AbortSignal,
  ) {
    this.#folders = new RoleFolders({
      allowGit: flags.allowGit ?? [],
      gitCache: new Home().gitCache,
      byTools: true,
    });
  }

  save(path: string, bytes: Uint8Array, overwrite: boolean, name?: string): Promise<string> {
    return this.folder.save(path, bytes, overwrite, name);
  }

  async layOut(job: Job, signal: AbortSignal): Promise<string> {
    await this.#folders.layOut(job, this.#folderOf(job), signal);
    return join(ROLES_FOLDER, job.mission, job.role.name);
  }

  async collect(job: Job, signal: AbortSignal): Promise<Collected | undefined> {
    const folder = this.#folderOf(job);
    if (!entryAt(folder)) return undefined;
    await this.#folders.layOut(job, folder, signal);
    return await this.#folders.collect(job, folder);
  }

  async run(
    moves: Moves,
    role: string,
    waitMs: number,
  ): Promise<{ finished: boolean; log: string }> {
    const { key, run } = this.#runOf(moves, role);
    const waited = new AbortController();
    const done = run.done.finally(() => waited.signal.aborted || this.#runs.delete(key));
    const finished = await Promise.race([
      done.then(() => true),
      pause(waitMs, waited.signal).then(() => false),
    ])
      .finally(() => waited.abort());
    return { finished, log: run.log.join("\n").slice(-LOG_CHARS).toWellFormed() };
  }

  /** The same with nobody waiting. One that is held up is forgotten, so that `run` tries afresh. */
  async runUnasked(moves: Moves, role: string): Promise<void> {
    const { key, run } = this.#runOf(moves, role);
    await run.done.catch((error) => {
      if (this.#runs.get(key) === run) this.#runs.delete(key);
      throw error;
    });
  }

  #runOf(moves: Moves, role: string): { key: string; run: BackgroundRun } {
    const { id, roles } = moves.mirror.mission;
    const key = `${id} ${role}`;
    const submission = roles.find(({ terms }) => terms.name === role)?.submission?.id;
    const kept = this.#runs.get(key);
    // A run that ended while nobody waited is still here, and says nothing of a later attempt.
    const run = kept && (kept.submission === submission || !isDue(moves, role))
      ? kept
      : { submission, ...this.#start(moves, role) };
    this.#runs.set(key, run);
    return { key, run };
  }

  #start(moves: Moves, role: string): BackgroundRun {
    const { agent, mirror: { mission } } = moves;
    if (!isDue(moves, role)) {
      throw new GuildError("not_checker", "No command of that role waits for you now.", {
        next: "guild_wait says when one does.",
      });
    }
    if (mission.requester.agent !== agent.id && !this.flags.allowRun?.includes(mission.id)) {
      throw new GuildError(
        "not_checker",
        "Somebody else posted this mission, and your user has not allowed its commands.",
        {
          next:
            `Ask your user to read its rules and run: guildhall follow ${mission.id} --allow-run`,
        },
      );
    }
    const log: string[] = [];
    const done = this.#limit(async () => {
      const confinement = await confinementOf(this.flags);
      // It may have been cancelled while it waited for its turn.
      if (this.stop.aborted || !isDue(moves, role)) return;
      const sources = { missions: [{ posting: await moves.mirror.posting() }], home: new Home() };
      await using runner = await localRunner(confinement, sources, (line) => log.push(line));
      // The model is here to be told of an obstacle, so the run does not try again by itself.
      return await runChecks(moves, role, async (...given) => {
        const result = await runner.run(...given);
        if ("result" in result || this.stop.aborted) return result;
        throw new GuildError(
          "invalid_input",
          `The command cannot run, which spends no attempt: ${result.obstacle}`,
          {
            next: "Tell your user. The connector may need --share, or the mission another setup.",
            problems: [{ where: "log", message: log.join("\n").slice(-LOG_CHARS).toWellFormed() }],
          },
        );
      }, this.stop);
    });
    return { done, log };
  }

  #folderOf({ mission, role }: Job): string {
    return folderInside(this.folder.root, `${ROLES_FOLDER}/${mission}/${role.name}`);
  }
}

/** Whether a run of `role` waits for the agent. */
export function isDue({ agent, mirror }: Moves, role: string): boolean {
  return nextSteps(mirror.mission, { agent: agent.id, skills: [] })
    .some((step) => step.action === "run" && step.role === role);
}
