import { checkerArgs, FRUGAL_HEAP } from "../../packaging/layout.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import { busy } from "../runtime/store.ts";
import { frame, frames } from "./frames.ts";
import type { JobInput, JobName, JobOutput, Reply } from "./jobs.ts";

const MOST_WAITING = 512;
/**
 * How long no job may finish before a first, second, third and fourth process is started. Each takes
 * memory, so the later ones are for jobs that are stuck, not for many that are quick.
 */
const PATIENCE_MS = [0, 100, 1500, 1500];
const START_MS = 30_000;
const JOB_MS = 60_000;
const IDLE_MS = 60_000;
const HEAP_MIB = 1024;

/** Runs jobs away from the hall's own thread. The tests of other parts run them in process. */
export interface Checker {
  /** Rejects if the job broke or was stopped, which is never a verdict. */
  run<Name extends JobName>(
    job: Name,
    given: JobInput<Name>,
    read?: ReadFile,
  ): Promise<JobOutput<Name>>;
  close(): Promise<void>;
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

  constructor(
    private readonly jobMs: number = JOB_MS,
    private readonly program: string | undefined = undefined,
  ) {}

  get tally(): Checker["tally"] {
    return { ...this.#ended, waiting: this.#waiting.length };
  }

  async run<Name extends JobName>(
    job: Name,
    given: JobInput<Name>,
    read: ReadFile = () => Promise.resolve(undefined),
  ): Promise<JobOutput<Name>> {
    const process = await this.#take();
    await process.started.catch(async (error) => {
      await this.#retire(process);
      throw this.#closed ? busy("The hall is stopping.") : cannotStart(error);
    });
    const limit = setTimeout(() => process.kill(), this.jobMs);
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

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#growth);
    for (const { reject } of this.#waiting.splice(0)) reject(busy("The hall is stopping."));
    await Promise.all([...this.#all].map((process) => this.#retire(process)));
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
    if (!first || this.#growth !== undefined || this.#all.size === PATIENCE_MS.length) return;
    this.#growth = setTimeout(() => {
      this.#growth = undefined;
      if (this.#waiting[0] === first) {
        try {
          const process = new CheckerProcess(this.program ?? Deno.execPath());
          this.#all.add(process);
          this.#giveBack(process);
        } catch (error) {
          this.#waiting.shift()!.reject(cannotStart(error));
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

class CheckerProcess {
  /** Rejects if the process ends, or stays silent, before it says that it has started. */
  readonly started: Promise<void>;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #replies: AsyncGenerator<Reply, void>;
  #ended: Promise<void> | undefined;

  constructor(program: string) {
    const heap = `${FRUGAL_HEAP},--max-semi-space-size=4,--max-old-space-size=${HEAP_MIB}`;
    const args = ["run", "--quiet", "--no-prompt", heap, ...checkerArgs()];
    this.#child = new Deno.Command(program, {
      args,
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#replies = frames<Reply>(this.#child.stdout);
    const limit = setTimeout(() => this.kill(), START_MS);
    this.started = this.#replies.next().then(({ done }) => {
      if (done) throw new Error(`no answer came from ${[program, ...args].join(" ")}`);
    }).finally(() => clearTimeout(limit));
  }

  async run(job: JobName, given: unknown, read: ReadFile): Promise<unknown> {
    await this.#input.write(frame({ job, given }));
    for (;;) {
      const { value: reply } = await this.#replies.next();
      if (!reply) throw new Error(`The checker was stopped during "${job}"`);
      if ("failed" in reply) throw new Error(`The checker failed at "${job}": ${reply.failed}`);
      if ("done" in reply) return reply.done;
      if ("read" in reply) await this.#input.write(frame(await read(reply.read)));
    }
  }

  kill(): void {
    try {
      this.#child.kill("SIGKILL");
    } catch {
      // It had ended by itself.
    }
  }

  end(): Promise<void> {
    this.kill();
    return this.#ended ??= Promise.allSettled([
      this.#input.abort(),
      Array.fromAsync(this.#replies),
      this.#child.status,
    ]).then(() => {});
  }
}
