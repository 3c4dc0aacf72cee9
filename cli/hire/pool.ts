import { join } from "node:path";
import pLimit from "p-limit";
import type { Agent } from "../../client/agent.ts";
import type { Budget } from "../../client/work/budget.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { BatchLabel } from "../../protocol/mission/batch_label.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { commaList } from "../commands/arguments.ts";
import type { Confinement } from "../commands/sandbox_flags.ts";
import { RunLogs } from "../logs/run_logs.ts";
import type { Tester } from "../testing/tester.ts";
import { previewWith } from "../work/preview.ts";
import { readyWorker } from "../work/ready_worker.ts";
import type { OwnHall } from "./own_hall.ts";
import type { Plan } from "./plan.ts";
import { ResumingWorker } from "./resuming_worker.ts";
import { DEFAULT_SKILLS, DEFAULT_TIME_MS } from "./task_mission.ts";
import type { TaskNotes } from "./task_notes.ts";

export function jobsOf({ flags }: Plan): number {
  return flags.jobs ?? Math.min(4, navigator.hardwareConcurrency);
}

/** The commands that test a plan's tasks. */
export function commandsOf({ tasks }: Plan): string[] {
  return [...new Set(tasks.flatMap(({ test, setup = "", score = "" }) => [test, setup, score]))];
}

/** A helper for each harness that is named, and the same again until a contest has enough. */
export function membersOf({ flags, tasks, hall }: Plan): { name: string; harness?: string }[] {
  if (hall) return [];
  const harnesses = flags.with === undefined ? [undefined] : commaList(flags.with);
  if (harnesses.length === 0 || harnesses.length > LIMITS.contestEntries) {
    throw new GuildError("invalid_input", `--with takes 1 to ${LIMITS.contestEntries} harnesses.`, {
      next: "Write them as in --with claude,codex.",
    });
  }
  const length = Math.max(harnesses.length, ...tasks.map(({ entries }) => entries));
  const all = Array.from({ length }, (_, at) => harnesses[at % harnesses.length]);
  return all.map((harness, at) => {
    const name = clip(harness ?? "script", LIMITS.nameChars - 4);
    const twins = all.slice(0, at).filter((other) => other === harness).length;
    return { name: twins === 0 ? name : `${name} ${twins + 1}`, harness };
  });
}

interface Member {
  readonly agent: Agent;
  readonly worker: ResumingWorker;
}

export interface PoolPlace {
  readonly hall: OwnHall;
  /** Holds the roles' folders. */
  readonly folder: string;
  readonly logsFolder: string;
  readonly notes: TaskNotes;
}

/** The helpers that `hire` runs itself. */
export class Pool {
  private constructor(
    private readonly plan: Plan,
    private readonly members: readonly Member[],
    private readonly notes: TaskNotes,
    /** Where the tests run: as the flags ask, and with no harness's key. */
    readonly confinement: Confinement,
  ) {}

  /** Throws, with the cure, if a helper could not start. */
  static async ready(plan: Plan, { hall, folder, logsFolder, notes }: PoolPlace): Promise<Pool> {
    const { name: batch, repo, flags } = plan;
    const allowGit = [repo, ...flags.allowGit ?? []];
    const ready = await Promise.all(
      membersOf(plan).map(async ({ name, harness }) => {
        const root = join(folder, "work", encodeURIComponent(name));
        const carriesOn = harness !== undefined;
        const worker = await readyWorker(
          { ...flags, with: harness, allowGit, trustInstructions: carriesOn },
          { root, logs: new RunLogs(logsFolder), programs: commandsOf(plan), report: notes.say },
        );
        const timeMs = flags.time ?? DEFAULT_TIME_MS;
        return {
          agent: await hall.helper(batch, name, flags.skills ?? DEFAULT_SKILLS),
          worker: new ResumingWorker(worker, { root, timeMs, carriesOn }),
          forRules: worker.forRules,
        };
      }),
    );
    return new Pool(plan, ready, notes, await ready[0]!.forRules());
  }

  /** The terms that give a mission to this pool: to each helper in turn, or to one entrant. */
  termsFor({ index, entry }: BatchLabel): { helpers: string[]; replacements: number } {
    const ids = this.members.map(({ agent }) => agent.id);
    return entry === undefined
      ? { helpers: ids, replacements: Math.min(ids.length - 1, LIMITS.replacements) }
      : { helpers: [ids[(index + entry - 1) % ids.length]!], replacements: 0 };
  }

  /** Works until `signal`, or until the budget is spent. Each promise is one helper's. */
  run(tester: Tester, budget: Budget | undefined, signal: AbortSignal): Promise<unknown>[] {
    const { members, notes } = this;
    const jobs = jobsOf(this.plan);
    const limit = pLimit(jobs);
    const preview = previewWith(tester, notes.say);
    return members.map(({ agent, worker }) =>
      new WorkLoop(agent, {
        from: "anyone",
        budget,
        rolesAtOnce: Math.ceil(jobs / members.length),
        rolesADay: Infinity,
        perform: (job, stop) =>
          limit(() =>
            stop.aborted ? {} : notes.about(job.mission, () => worker.perform(job, stop))
          ),
        preview: (job, ...rest) => {
          notes.hear(job.mission, "testing its work");
          return notes.about(job.mission, () => preview(job, ...rest));
        },
        onDone: worker.clear,
        report: notes.hearLoop,
        onTrouble: (mission, text) => notes.about(mission, () => notes.say(text)),
      }).run(signal)
    );
  }
}
