import { LIMITS } from "../../protocol/limits.ts";
import type { Hall } from "../../protocol/manifest/hall.ts";
import type { InputOf, OutputOf } from "../../protocol/manifest/operations.ts";

/**
 * Waits for an answer other than `unless`, for `mostMs` at most, in as long a request as the hall
 * allows. It may end sooner with no news, so it belongs in a loop.
 */
export function longWait(
  hall: Hall,
  query: Omit<InputOf<"agent.wait">, "timeoutMs"> & { unless: string },
  signal: AbortSignal,
  mostMs = Infinity,
): Promise<OutputOf<"agent.wait">> {
  const input = { ...query, timeoutMs: Math.min(mostMs, LIMITS.longestPollMs) };
  const renewals = Math.min(Math.floor(mostMs / LIMITS.longestPollMs) - 1, LIMITS.waitRenewals);
  return hall.waitRenewed && renewals > 0 && query.unless !== ""
    ? hall.waitRenewed(input, renewals, signal)
    : hall.query("agent.wait", input, signal);
}
