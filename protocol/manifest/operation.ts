import type * as z from "zod";

/** One thing that a hall can be asked. Every door derives its form from here. */
export interface Operation {
  readonly summary: string;
  /** Under `/api/v1`. A `:name` takes that field of the input. */
  readonly path: string;
  readonly input: z.ZodObject;
  readonly output: z.ZodType;
  /** The most bytes of a request's body, where that is not `LIMITS.requestBytes`. */
  readonly mostBytes?: number;
}
