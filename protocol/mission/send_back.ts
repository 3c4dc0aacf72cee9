import { consequence } from "./consequence.ts";
import { evolve } from "./evolve.ts";
import type { Fact } from "./facts.ts";
import type { Mission } from "./state.ts";

/** The holder tries again, or it loses the role to a replacement, or the role ends with it. */
export type SentBack = "again" | "replaced" | "ended";

/** What would follow at `at` if a reviewer sent back the work on `role`, if that is being checked. */
export function ifSentBack(mission: Mission, role: string, at: number): SentBack {
  const statusOf = ({ roles }: Mission): string =>
    roles.find(({ terms }) => terms.name === role)!.state.status;
  if (statusOf(mission) !== "checking") return "again";
  let fact: Fact | undefined = { type: "returned", role, byOpinion: true };
  for (; fact; fact = consequence(mission)) mission = evolve(mission, fact, at);
  const status = statusOf(mission);
  return status === "working" ? "again" : status === "vacant" ? "replaced" : "ended";
}
