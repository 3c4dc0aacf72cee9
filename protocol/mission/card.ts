import * as z from "zod";
import { AgentId } from "../trust/keys.ts";
import { ENDINGS, Outcome } from "./facts.ts";
import { MissionId, Time } from "./names.ts";
import type { Mission } from "./state.ts";
import { Difficulty } from "./terms.ts";
import { Wait, waitsOf } from "./waiting.ts";

/** An open mission's phase, or a closed one's outcome. */
export const Status = z.enum(["recruiting", "signing", "working", "settling", ...Outcome.options]);
export type Status = z.infer<typeof Status>;

export function statusOf({ stage, settling }: Mission): Status {
  if (stage.phase === "closed") return ENDINGS[stage.ending];
  return settling ? "settling" : stage.phase;
}

/** A mission's line on the board. */
export const Card = z.object({
  id: MissionId,
  status: Status,
  difficulty: Difficulty,
  drill: z.boolean(),
  requester: AgentId,
  helpers: z.array(AgentId).describe("Everyone who holds or held a role."),
  skills: z.array(z.string()),
  points: z.int(),
  roles: z.int(),
  vacant: z.array(z.string()),
  postedAt: Time,
  waits: z.array(Wait).optional().describe("Absent on a card that the first release made."),
});
export type Card = z.infer<typeof Card>;

export function cardOf(mission: Mission): Card {
  const { id, terms, roles, requester, postedAt } = mission;
  return {
    id,
    status: statusOf(mission),
    difficulty: terms.difficulty,
    drill: terms.drill,
    requester: requester.agent,
    helpers: [...new Set(roles.flatMap(({ tenures }) => tenures.map(({ agent }) => agent)))],
    skills: [...new Set(terms.roles.flatMap(({ skills }) => skills))],
    points: (roles.length > 0 ? roles : terms.roles).reduce((sum, { points }) => sum + points, 0),
    roles: terms.roles.length,
    vacant: roles.filter(({ state }) => state.status === "vacant").map(({ terms }) => terms.name),
    postedAt,
    waits: waitsOf(mission),
  };
}
