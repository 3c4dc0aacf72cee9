import { GuildError, isRefusal } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";

/** A hall that is there takes no longer over an answer, even to the longest wait. */
export const ANSWER_MS: number = LIMITS.longestPollMs + 70_000;

export const TOO_LONG = "it took too long";
export const NOT_AS_A_HALL = "it answered, and not as a hall does";

export function unreachable(url: string, why: string, whom = "the hall"): GuildError {
  return new GuildError("unreachable", `Cannot reach ${whom}: ${why}.`, {
    where: url,
    next: "Check the address, and that the hall is running.",
  });
}

/** Whether the same request may succeed later. */
export function isTransient(
  error: unknown,
): error is GuildError & { code: "unreachable" | "busy" | "internal" | "rate_limited" } {
  return isRefusal(error, "unreachable", "busy", "internal", "rate_limited");
}
