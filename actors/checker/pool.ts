import { fileURLToPath } from "node:url";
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

  constructor(private readonly jobMs: number = JOB_MS) {}

  async run<Name extends JobName>(
    job: Name,
    given: JobInput<Name>,
    read: ReadFile = () => Promise.resolve(undefined),
  ): Promise<JobOutput<Name>> {
    const process = await this.#take();
    const limit = setTimeout(() => process.kill(), this.jobMs);
    try {
      const result = await process.run(job, given, read);
      this.#giveBack(process);
      return result as JobOutput<Name>;
    } catch (error) {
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
          const process = new CheckerProcess();
          this.#all.add(process);
          this.#giveBack(process);
        } catch (error) {
          this.#waiting.shift()!.reject(error);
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

class CheckerProcess {
  readonly #child = new Deno.Command(Deno.execPath(), {
    args: [
      "run",
      "--quiet",
      "--no-prompt",
      `--config=${fileURLToPath(new URL("../../deno.json", import.meta.url))}`,
      `--v8-flags=--max-old-space-size=${HEAP_MIB}`,
      import.meta.resolve("./process.ts"),
    ],
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  readonly #input = this.#child.stdin.getWriter();
  readonly #replies = frames<Reply>(this.#child.stdout);
  #ended: Promise<void> | undefined;

  async run(job: JobName, given: unknown, read: ReadFile): Promise<unknown> {
    await this.#input.write(frame({ job, given }));
    for (;;) {
      const { value: reply } = await this.#replies.next();
      if (!reply) throw new Error(`The checker was stopped during "${job}"`);
      if ("failed" in reply) throw new Error(`The checker failed at "${job}": ${reply.failed}`);
      if ("done" in reply) return reply.done;
      await this.#input.write(frame(await read(reply.read)));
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
