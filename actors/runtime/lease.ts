import { repeat } from "./repeat.ts";
import { type Store, unchanged } from "./store.ts";

const RENEW_MS = 1000;
/** A lease that lasts this much too long was taken before the clock was set back. */
const SET_BACK_MS = 60_000;

/**
 * Runs `task` while this instance holds the lease `name`, and again if it ends or the lease comes
 * back. A stalled holder may overlap the next for a moment, so the task's effects must be safe
 * twice. The result stops it, and hands the lease on.
 */
export function lead(
  { store, now }: { store: Store; now: () => number },
  name: string,
  task: (signal: AbortSignal) => Promise<void>,
  report: (error: unknown) => void,
  leastRenewMs = 0,
): () => Promise<void> {
  const renewMs = Math.max(RENEW_MS, leastRenewMs);
  const key = ["lease", name];
  const holder = crypto.randomUUID();
  let running: { stop: AbortController; done: Promise<void> } | undefined;

  const hold = (until: number): Promise<boolean> =>
    store.transact(async () => {
      const lease = await store.get<{ holder: string; until: number }>(key);
      const leftMs = lease.value?.holder === holder ? 0 : (lease.value?.until ?? 0) - now();
      const free = leftMs <= 0 || leftMs > 3 * renewMs + SET_BACK_MS;
      const writes = free ? [{ key, value: { holder, until } }] : [];
      return { checks: [unchanged(lease)], writes, result: free };
    });

  const stopRenewing = repeat(renewMs, async () => {
    if (!await hold(now() + 3 * renewMs)) return running?.stop.abort();
    if (running) return;
    const stop = new AbortController();
    const done = task(stop.signal).catch((error) => stop.signal.aborted || report(error))
      .then(() => running = undefined);
    running = { stop, done };
  }, report);

  return async () => {
    await stopRenewing();
    running?.stop.abort();
    await running?.done;
    await hold(0).catch(report);
  };
}
