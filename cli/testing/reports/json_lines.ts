import type { z } from "zod";
import { MAX_REPORT_CHARS } from "./limits.ts";

/** The lines of `text` that are JSON objects of this shape. Other lines are other programs'. */
export function jsonLines<T>(text: string, shape: z.ZodType<T>): T[] {
  if (text.length > MAX_REPORT_CHARS) return [];
  return text.split("\n").flatMap((line) => {
    if (!line.startsWith('{"')) return [];
    try {
      return [shape.parse(JSON.parse(line))];
    } catch {
      return [];
    }
  });
}
