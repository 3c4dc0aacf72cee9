import type { Agent } from "../agent.ts";
import { pause } from "../transport/pause.ts";
import { type BatchState, readBatch } from "./batch.ts";

const LEAST_PAUSE_MS = 200;
/** A read costs in step with the batch's size, so a large one is read less often. */
const PAUSE_MS_A_TASK = 5;
const MOST_PAUSE_MS = 3000;

/** Where a batch stands, again and again, until `stop`. The first comes at once. */
export async function* watchBatch(
  agent: Agent,
  name: string,
  stop: AbortSignal,
): AsyncIterable<BatchState> {
  while (!stop.aborted) {
    const batch = await readBatch(agent, name);
    yield batch;
    const pauseMs = Math.max(LEAST_PAUSE_MS, batch.tasks.length * PAUSE_MS_A_TASK);
    await pause(Math.min(MOST_PAUSE_MS, pauseMs), stop);
  }
}
