/** The longest delay that `setTimeout` takes. A longer one would fire at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** Resolves after `ms`, or as soon as `signal` aborts. */
export async function pause(ms: number, signal?: AbortSignal): Promise<void> {
  for (; ms > 0 && !signal?.aborted; ms -= LONGEST_MS) {
    await new Promise<void>((resolve) => {
      const wake = (): void => {
        signal?.removeEventListener("abort", wake);
        clearTimeout(timeout);
        resolve();
      };
      const timeout = setTimeout(wake, Math.min(ms, LONGEST_MS));
      signal?.addEventListener("abort", wake);
    });
  }
}

/** A pause that doubles with each try, up to `mostMs`, and is jittered so that clients spread out. */
export function backoffMs(tries: number, firstMs: number, mostMs: number): number {
  return Math.min(firstMs * 2 ** tries, mostMs) * (0.75 + Math.random() / 2);
}
