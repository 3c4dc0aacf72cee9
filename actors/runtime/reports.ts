const QUIET_MS = 60_000;
const MOST_REMEMBERED = 100;

/**
 * Writes failures to the operator's log, each cause once a minute. A full disk fails every
 * command and every heartbeat, and a line for each would bury the cause and fill the disk further.
 */
export function reporter(
  now: () => number,
  write: (...parts: unknown[]) => void = console.error,
): (error: unknown, what: string) => void {
  const causes = new Map<string, { at: number; more: number }>();
  return (error, what) => {
    let cause = error;
    while (cause instanceof Error && cause.cause !== undefined) cause = cause.cause;
    const text = String(cause);
    const last = causes.get(text);
    if (last && now() - last.at < QUIET_MS) return void last.more++;
    causes.delete(text);
    causes.set(text, { at: now(), more: 0 });
    if (causes.size > MOST_REMEMBERED) causes.delete(causes.keys().next().value!);
    const repeats = last?.more ? ` (and ${last.more} more of this cause since its last line)` : "";
    try {
      write("%s failed%s:", what, repeats, cause);
    } catch {
      // The log may lie on the disk that is full.
    }
  };
}
