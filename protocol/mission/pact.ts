import * as z from "zod";
import { LIMITS } from "../limits.ts";
import { DurationMs } from "../text/duration.ts";
import { AgentId } from "../trust/keys.ts";
import { MissionId, RoleName } from "./names.ts";
import { Points, Terms } from "./terms.ts";

/** Who holds each role, for how many points and with how much time. In the order of the terms. */
export const Split = z.array(
  z.strictObject({ role: RoleName, helper: AgentId, points: Points, workMs: DurationMs }),
).max(LIMITS.roles);
export type Split = z.infer<typeof Split>;

export const Pact = z.strictObject({
  hall: AgentId,
  mission: MissionId,
  round: z.int().min(1),
  requester: AgentId,
  terms: Terms,
  split: Split,
});
export type Pact = z.infer<typeof Pact>;

/** The helpers of a split, each once. */
export function helpersOf(split: Split): AgentId[] {
  return [...new Set(split.map((share) => share.helper))];
}

/** The split that gives each role, in order, to `helpers`, at the posted points and time. */
export function postedSplit(terms: Terms, helpers: readonly AgentId[]): Split {
  return terms.roles.map((role, index) => ({
    role: role.name,
    helper: helpers[index]!,
    points: role.points,
    workMs: terms.time.workMs,
  }));
}

/** Whether every role has its posted points and time, whoever holds it. A presign covers these. */
export function keepsTerms({ terms, split }: Pact): boolean {
  return split.every((share, index) =>
    share.points === terms.roles[index]!.points && share.workMs === terms.time.workMs
  );
}
