import { join } from "node:path";
import { base64 } from "@scure/base";
import * as z from "zod";
import type { Job } from "../../client/work/job.ts";
import type { Performance } from "../../client/work/role_work.ts";
import { Usage } from "../../protocol/mission/usage.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import { entryAt } from "../files/paths.ts";
import { readStored, store } from "../home/stored.ts";
import type { ReadyWorker } from "../work/ready_worker.ts";

/** A try that gave outputs, and may not have been submitted. */
const Finished = z.object({
  attempt: z.int(),
  outputs: z.array(z.tuple([z.string(), z.string()])),
  omitted: z.array(z.unknown()).optional(),
  usage: Usage.optional(),
});

export interface ResumingOptions {
  /** The worker's own. */
  readonly root: string;
  /** The longest that one try may take. */
  readonly timeMs: number;
  /** Whether the worker can carry on from the edits of a try that was cut off, as a model can. */
  readonly carriesOn: boolean;
}

/** A worker that does not do again what it finished before its process was stopped. */
export class ResumingWorker implements Pick<ReadyWorker, "perform" | "clear"> {
  readonly #begun = new Set<string>();

  constructor(private readonly worker: ReadyWorker, private readonly options: ResumingOptions) {}

  readonly perform = async (job: Job, signal: AbortSignal): Promise<Performance> => {
    const { root, carriesOn } = this.options;
    const { mission, attempt } = job;
    const path = join(root, mission, "finished.json");
    if (!this.#begun.has(mission)) {
      this.#begun.add(mission);
      const finished = await readStored(path, Finished);
      if (finished?.attempt === attempt) return performanceOf(finished);
      if (!finished && !carriesOn) await this.worker.clear(mission);
    }
    if (entryAt(path)) await Deno.remove(path);
    const performance = await this.#inTime(job, signal);
    const { outputs, omitted, usage, question } = performance;
    if (outputs?.size && !question) {
      const encoded = [...outputs].map(([name, bytes]) => [name, base64.encode(bytes)]);
      await store(path, { attempt, outputs: encoded, omitted, usage });
    }
    return performance;
  };

  readonly clear = (mission: string): Promise<void> => {
    this.#begun.delete(mission);
    return this.worker.clear(mission);
  };

  async #inTime(job: Job, stop: AbortSignal): Promise<Performance> {
    const { timeMs } = this.options;
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), timeMs);
    const signal = AbortSignal.any([stop, late.signal]);
    const performance = await this.worker.perform({ ...job, deadline: Date.now() + timeMs }, signal)
      .catch((error): Performance | Promise<never> =>
        late.signal.aborted ? {} : Promise.reject(error)
      ).finally(() => clearTimeout(timer));
    if (!late.signal.aborted) return performance;
    const failure = `It was stopped after ${formatDuration(timeMs)}, the limit that --time sets.`;
    return { failure, final: true, usage: performance.usage };
  }
}

function performanceOf({ outputs, omitted, usage }: z.infer<typeof Finished>): Performance {
  return {
    outputs: new Map(outputs.map(([name, text]) => [name, base64.decode(text)])),
    omitted: omitted as Performance["omitted"],
    usage,
  };
}
