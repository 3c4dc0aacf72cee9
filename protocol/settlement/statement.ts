import * as z from "zod";
import { StepName } from "../mission/names.ts";
import { Digest } from "../trust/digest.ts";
import { signedSchema } from "../trust/signing.ts";

/** What a site is asked to do about a step. Each is a field of its declaration that names a tool. */
export const Move = z.enum(["reserve", "confirm", "cancel", "execute", "compensate", "status"]);
export type Move = z.infer<typeof Move>;

/** Where a step stands at its site. After `nothing`, the site refuses that step for good. */
export const Effect = z.enum([
  "nothing",
  "held",
  "confirmed",
  "cancelled",
  "expired",
  "done",
  "compensated",
]);
export type Effect = z.infer<typeof Effect>;

/** What each move leads to, when the site makes it. */
export const EFFECT_OF = {
  reserve: "held",
  confirm: "confirmed",
  cancel: "cancelled",
  execute: "done",
  compensate: "compensated",
} as const satisfies Record<Exclude<Move, "status">, Effect>;

/** A site's signed answer to one intent. It names the intent, so an older one cannot stand in. */
export const Statement = signedSchema(z.strictObject({
  plan: Digest,
  step: StepName,
  intent: Digest.describe("The digest of the command that asked."),
  effect: Effect.describe(
    `What a move leads to: ${
      Object.entries(EFFECT_OF).map((pair) => pair.join(" to ")).join(", ")
    }. ` +
      "A hold past its lifetime is expired, and a step that was never begun is nothing.",
  ),
}));
export type Statement = z.infer<typeof Statement>;
