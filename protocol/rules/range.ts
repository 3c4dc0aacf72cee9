import * as z from "zod";
import { counted } from "./reasons.ts";
import type { RuleFault } from "./rule.ts";

const count = z.int({ error: "expected a whole number, 0 or more" }).min(0, "cannot be negative");

/** How many of something there may be. Both ends are included. */
export const rangeSchema = z.strictObject({
  min: count.optional().describe("The fewest allowed."),
  max: count.optional().describe("The most allowed."),
}, { error: (issue) => issue.code === "invalid_type" ? "expected { min: N, max: N }" : undefined });

export type Range = z.infer<typeof rangeSchema>;

export function vetRange(field: string, { min = 0, max = Infinity }: Range): RuleFault[] {
  if (min <= max) return [];
  const message = `min (${min}) is above max (${max}), so nothing could pass; swap or change them`;
  return [{ path: [field, "min"], message }];
}

/** The end of `range` that `found` breaks, such as `at least 1 row`, if it breaks one. */
export function brokenEnd(range: Range, found: number, noun: string): string | undefined {
  const { min = 0, max = Infinity } = range;
  if (found < min) return `at least ${counted(min, noun)}`;
  return found > max ? `at most ${counted(max, noun)}` : undefined;
}
