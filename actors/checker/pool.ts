import { GuildError } from "../../protocol/errors.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import { busy } from "../runtime/store.ts";
import type { JobInput, JobName, JobOutput } from "./jobs.ts";
import { CheckerProcess } from "./subprocess.ts";

const MOST_WAITING = 512;
/**
 * How long no job may finish before a first, second, third and fourth process is started. Each takes
 * memory, so the later ones are for jobs that are stuck, not for many that are quick.
 */
const PATIENCE_MS = [0, 100, 1500, 1500];
const JOB_MS = 60_000;
const IDLE_MS = 60_000;
/** The memory is shared among fewer processes, rather than give each less than this. */
const LEAST_HEAP_MIB = 512;
/** For this long, a probe takes a failure to start as the answer. */
const RETRY_START_MS = 5000;

export interface PoolOptions {
  /** The heap of all the processes together. */
  readonly totalMiB?: number;
  readonly jobMs?: number;
  readonly program?: string;
}

/** Runs jobs away from the hall's own thread. The tests of other parts run them in process. */
export interface Checker {
  /** Rejects if the job broke or was stopped, which is never a verdict. */
  run<Name extends JobName>(
    job: Name,
    given: JobInput<Name>,
    read?: ReadFile,
  ): Promise<JobOutput<Name>>;
  close(): Promise<void>;
  /** Whether a job could be run. It may start a process to find out. */
  canRun?(): Promise<boolean>;
  /** How its jobs have ended, and how many wait. */
  readonly tally?: Readonly<Record<"done" | "broken" | "waiting", number>>;
}

/**
 * A few long-lived subprocesses with no permissions. A Worker would not do: a busy loop in one
 * cannot be stopped, and one that runs out of heap takes the process with it.
 */
export class CheckerPool implements Checker {
  readonly #all = new Set<CheckerProcess>();
  readonly #idle = new Map<CheckerProcess, ReturnType<typeof setTimeout>>();
  readonly #waiting: PromiseWithResolvers<CheckerProcess>[] = [];
  #growth: ReturnType<typeof setTimeout> | undefined;
  #closed = false;
  readonly #ended = { done: 0, broken: 0 };
  readonly #mostProcesses: number;
  readonly #heapMiB: number;
  #lastStart: { readonly worked: boolean; readonly at: number } | undefined;
  #probe: Promise<boolean> | undefined;

  constructor(private readonly options: PoolOptions = {}) {
    const { totalMiB = 4096 } = options;
    const fitting = Math.floor(totalMiB / LEAST_HEAP_MIB);
    this.#mostProcesses = Math.max(1, Math.min(fitting, PATIENCE_MS.length));
    this.#heapMiB = Math.floor(totalMiB / this.#mostProcesses);
  }

  get tally(): Checker["tally"] {
    return { ...this.#ended, waiting: this.#waiting.length };
  }

  async run<Name extends JobName>(
    job: Name,
    given: JobInput<Name>,
    read: ReadFile = () => Promise.resolve(undefined),
  ): Promise<JobOutput<Name>> {
    const process = await this.#takeStarted();
    const limit = setTimeout(() => process.kill(), this.options.jobMs ?? JOB_MS);
    try {
      const result = await process.run(job, given, read);
      this.#ended.done++;
      this.#giveBack(process);
      return result as JobOutput<Name>;
    } catch (error) {
      this.#ended.broken++;
      await this.#retire(process);
      throw busy("A check could not be finished.", error);
    } finally {
      clearTimeout(limit);
    }
  }

  canRun(): Promise<boolean> {
    const { worked, at = -Infinity } = this.#lastStart ?? {};
    if (worked ? this.#all.size > 0 : performance.now() - at < RETRY_START_MS) {
      return Promise.resolve(worked!);
    }
    return this.#probe ??= this.#takeStarted()
      .then((process) => this.#giveBack(process)).then(() => true, () => false)
      .finally(() => this.#probe = undefined);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#growth);
    for (const { reject } of this.#waiting.splice(0)) reject(busy("The hall is stopping."));
    await Promise.all([...this.#all].map((process) => this.#retire(process)));
  }

  async #takeStarted(): Promise<CheckerProcess> {
    const process = await this.#take();
    await process.started.catch(async (error) => {
      await this.#retire(process);
      throw this.#closed ? busy("The hall is stopping.") : this.#failedToStart(error);
    });
    this.#lastStart = { worked: true, at: performance.now() };
    return process;
  }

  #failedToStart(error: unknown): GuildError {
    this.#lastStart = { worked: false, at: performance.now() };
    return cannotStart(error);
  }

  #take(): Promise<CheckerProcess> {
    if (this.#closed || this.#waiting.length >= MOST_WAITING) {
      return Promise.reject(busy("The hall cannot take another check now."));
    }
    const turn = Promise.withResolvers<CheckerProcess>();
    this.#waiting.push(turn);
    const idle = [...this.#idle.keys()].at(-1);
    if (idle) this.#giveBack(idle);
    else this.#growSoon();
    return turn.promise;
  }

  #giveBack(process: CheckerProcess): void {
    clearTimeout(this.#idle.get(process));
    this.#idle.delete(process);
    const turn = this.#waiting.shift();
    if (turn) turn.resolve(process);
    else if (!this.#closed) {
      this.#idle.set(
        process,
        setTimeout(() => this.#retire(process), IDLE_MS),
      );
    }
  }

  #growSoon(): void {
    const [first] = this.#waiting;
    if (!first || this.#growth !== undefined || this.#all.size === this.#mostProcesses) return;
    this.#growth = setTimeout(() => {
      this.#growth = undefined;
      // A process that is still starting is not stuck, and a second would only slow it down.
      if (this.#waiting[0] === first && [...this.#all].every(({ hasStarted }) => hasStarted)) {
        try {
          const process = new CheckerProcess(
            this.options.program ?? Deno.execPath(),
            this.#heapMiB,
          );
          this.#all.add(process);
          this.#giveBack(process);
        } catch (error) {
          this.#waiting.shift()!.reject(this.#failedToStart(error));
        }
      }
      this.#growSoon();
    }, PATIENCE_MS[this.#all.size]);
  }

  async #retire(process: CheckerProcess): Promise<void> {
    clearTimeout(this.#idle.get(process));
    this.#idle.delete(process);
    this.#all.delete(process);
    this.#growSoon();
    await process.end();
  }
}

function cannotStart(error: unknown): GuildError {
  const message = "The hall cannot start the subprocess in which it checks rules and files";
  return new GuildError("internal", `${message}.`, {
    next: "Tell the hall's operator. Its host must let it run Deno again, as a subprocess.",
    cause: new Error(`${message}: ${error instanceof Error ? error.message : error}`),
  });
}
