import { checkerArgs, IS_BUILT } from "../../packaging/layout.ts";
import type { ReadFile } from "../../protocol/mission/files.ts";
import { frame, frames } from "./frames.ts";
import type { JobName, Reply } from "./jobs.ts";

const START_MS = 30_000;
/** A checker keeps nothing from job to job, so it needs none of the head start that a hall's heap has. */
const SMALL_HEAP = "--v8-flags=--heap-growing-percent=40,--max-semi-space-size=4";

/** What Deno itself needs in order to start, and to find its cache. The checker can read none. */
const RUNTIME_VARIABLES = [
  ...["DENO_DIR", "XDG_CACHE_HOME", "HOME", "LD_LIBRARY_PATH", "SYSTEMROOT", "LOCALAPPDATA"],
  // A checkout's packages are cached under their registry's name.
  ...IS_BUILT ? [] : ["NPM_CONFIG_REGISTRY"],
];

function runtimeVariables(): Record<string, string> {
  const given = RUNTIME_VARIABLES.map((name) => [name, Deno.env.get(name)]);
  return { ...Object.fromEntries(given.filter(([, value]) => value)), DENO_NO_UPDATE_CHECK: "1" };
}

/** One checker, as the hall sees it. */
export class CheckerProcess {
  /** Rejects if the process ends, or stays silent, before it says that it has started. */
  readonly started: Promise<void>;
  hasStarted = false;
  readonly #child: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  readonly #replies: AsyncGenerator<Reply, void>;
  #ended: Promise<void> | undefined;

  constructor(program: string, heapMiB: number) {
    const heap = `${SMALL_HEAP},--max-old-space-size=${heapMiB}`;
    const args = ["run", "--quiet", "--no-prompt", heap, ...checkerArgs()];
    this.#child = new Deno.Command(program, {
      args,
      clearEnv: true,
      env: runtimeVariables(),
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
    this.#input = this.#child.stdin.getWriter();
    this.#replies = frames<Reply>(this.#child.stdout);
    const limit = setTimeout(() => this.kill(), START_MS);
    this.started = this.#replies.next().then(({ done }) => {
      if (done) throw new Error(`no answer came from ${[program, ...args].join(" ")}`);
      this.hasStarted = true;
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
