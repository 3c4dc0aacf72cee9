import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { StepName } from "../mission/names.ts";
import { DurationMs } from "../text/duration.ts";
import { AgentId } from "../trust/keys.ts";
import { ActionName, Declaration, Site } from "./declaration.ts";

/**
 * `reserved`: nothing is real until every hold is made. `compensated`: some effects are real at
 * once, and are undone on a failure. `bounded`: the same, up to one point of no return.
 */
export const Guarantee = z.enum(["reserved", "compensated", "bounded"]);
export type Guarantee = z.infer<typeof Guarantee>;

const step = {
  name: StepName,
  site: Site,
  action: ActionName,
  after: z.array(StepName).max(LIMITS.steps),
};

/** A step as the requester asks for it. A field of `with` that is `{ output: NAME }` is that file. */
export const PostedStep = z.strictObject({
  ...step,
  with: z.record(z.string().max(100), z.unknown()),
});
export type PostedStep = z.infer<typeof PostedStep>;

export const PostedSettlement = z.strictObject({
  waitMs: DurationMs,
  steps: z.array(PostedStep).min(1).max(LIMITS.steps),
  declarations: z.array(Declaration).min(1).max(LIMITS.steps),
});
export type PostedSettlement = z.infer<typeof PostedSettlement>;

export const PlannedStep = z.strictObject({
  ...step,
  key: AgentId,
  kind: z.enum(["reservable", "compensable", "irreversible"]),
  lifetimeMs: DurationMs.optional(),
});
export type PlannedStep = z.infer<typeof PlannedStep>;

/** What the pact says of settlement. The steps are in the order in which they begin. */
export const Plan = z.strictObject({
  guarantee: Guarantee,
  waitMs: DurationMs,
  steps: z.array(PlannedStep).min(1).max(LIMITS.steps),
});
export type Plan = z.infer<typeof Plan>;

/** The output that a field of `with` stands for, if it stands for one. */
export function outputNamed(value: unknown): string | undefined {
  const { output, ...rest } = (typeof value === "object" && value || {}) as { output?: unknown };
  return typeof output === "string" && Object.keys(rest).length === 0 ? output : undefined;
}
