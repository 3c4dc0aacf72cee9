import { setTimeout as sleep } from "node:timers/promises";
import { LIMITS } from "../../protocol/limits.ts";
import type { Context } from "../context.ts";
import { repeat } from "../runtime/repeat.ts";
import type { Store } from "../runtime/store.ts";
import { type Timer, timer } from "../runtime/timers.ts";
import { recorded } from "./outages.ts";

// A backup asks every instance to stop writing by a timer, which their sweeps find at no extra cost.

const RENEW_MS = 1000;
const LOOK_MS = 200;
/** A pause that has not been renewed for this long was left by a backup that died. */
const ABANDONED_MS = 15_000;

export function isPause([prefix, , kind]: Deno.KvKey): boolean {
  return prefix === "timer" && kind === "pause";
}

/** Asks the instances of a store to refuse writes, until the result is disposed of. */
export async function askForPause(store: Store): Promise<AsyncDisposable> {
  const from = Date.now();
  // It is dated back, to be due also where the clock is slow.
  const write = timer(from - LIMITS.clockSkewMs, "pause", String(from));
  await store.commit({ writes: [write] });
  // If a renewal fails, so does the backup's own reading, or its check that nothing changed.
  const stop = repeat(RENEW_MS, () => store.commit({ writes: [write] }), () => {});
  await sleep(2 * LOOK_MS);
  return {
    async [Symbol.asyncDispose](): Promise<void> {
      await stop();
      await endPause(store, write.key, from, Date.now());
    },
  };
}

/** Handles a `pause` timer. */
export async function keepPause(
  { store, now }: Context,
  { key, subject }: Timer,
  closing: AbortSignal,
): Promise<void> {
  let renewed = { stamp: "", at: now() };
  try {
    while (now() - renewed.at < ABANDONED_MS) {
      const { versionstamp: stamp } = await store.get(key);
      if (stamp === null || closing.aborted) return;
      if (stamp !== renewed.stamp) renewed = { stamp, at: now() };
      store.isPaused = true;
      await sleep(LOOK_MS);
    }
  } finally {
    store.isPaused = false;
  }
  await endPause(store, key, Number(subject), now());
}

/** A pause is an outage, so that nobody defaults for it. */
async function endPause(store: Store, key: Deno.KvKey, from: number, to: number): Promise<void> {
  await store.commit({ writes: [{ key }, ...recorded({ from, to })] });
}
