import type { Logger } from "./logger.ts";
import { setNewest } from "./newest.ts";

const QUIET_MS = 60_000;
const MOST_REMEMBERED = 100;

/**
 * Writes failures to the operator's log, each cause once a minute. A full disk fails every
 * command and every heartbeat, and a line for each would bury the cause and fill the disk further.
 */
export function reporter(
  now: () => number,
  logger: Logger,
): (error: unknown, what: string) => void {
  const causes = new Map<string, { at: number; more: number }>();
  return (error, what) => {
    let cause = error;
    while (cause instanceof Error && cause.cause !== undefined) cause = cause.cause;
    const text = String(cause);
    const last = causes.get(text);
    if (last && Math.abs(now() - last.at) < QUIET_MS) return void last.more++;
    setNewest(causes, text, { at: now(), more: 0 }, MOST_REMEMBERED);
    const repeats = last?.more || undefined;
    logger.log("error", "fault", `${what} failed`, { repeats, ...logger.describe(cause) });
  };
}
