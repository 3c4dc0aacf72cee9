import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { quote } from "../parse.ts";

const UNITS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 } as const;
const PART =
  /(\d{1,9}(?:\.\d{1,3})?) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?) ?/g;

/** The milliseconds in `90s`, `1h30m` or `2 days`, or `undefined` if that is no duration. */
export function durationMs(text: string): number | undefined {
  let totalMs = 0;
  const rest = text.trim().toLowerCase().replace(PART, (_, count: string, unit: string) => {
    totalMs += Number(count) * UNITS[unit[0] as keyof typeof UNITS];
    return "";
  });
  return rest === "" && text.trim() !== "" ? Math.round(totalMs) : undefined;
}

/** `ms` to the second, as `durationMs` reads it, in at most `parts` units: `1h30m`. */
export function formatDuration(ms: number, parts = 4): string {
  const written: string[] = [];
  let restMs = Math.max(0, Math.round(ms / 1000) * 1000);
  for (const [unit, sizeMs] of Object.entries(UNITS)) {
    if (restMs >= sizeMs) written.push(`${Math.floor(restMs / sizeMs)}${unit}`);
    restMs %= sizeMs;
  }
  return written.slice(0, parts).join("") || "0s";
}

const RANGE = `${formatDuration(LIMITS.shortestWaitMs)} to ${formatDuration(LIMITS.longestWaitMs)}`;
const CURE = `write a time from ${RANGE}, such as 90s, 30m, 2h or 1d`;

/** A length of time that a mission may wait, as people write it. */
export const Duration = z
  .string({
    error: ({ input }) =>
      `${typeof input === "number" ? `${input} has no unit` : "must be a length of time"}; ${CURE}`,
  })
  .max(40)
  .superRefine((text, context) => {
    const ms = durationMs(text);
    if (ms === undefined) context.addIssue(`${quote(text)} is not a length of time; ${CURE}`);
    else if (ms < LIMITS.shortestWaitMs || ms > LIMITS.longestWaitMs) {
      context.addIssue(`${quote(text)} is an impossible deadline; ${CURE}`);
    }
  });

/** The same, in milliseconds. */
export const DurationMs = z.int().min(LIMITS.shortestWaitMs).max(LIMITS.longestWaitMs);
