import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { AgentId } from "../../trust/keys.ts";
import { hasSigned } from "../consequence.ts";
import { guarding, isFreeKey } from "../guard.ts";
import { helpersOf } from "../pact.ts";
import type { Applicant, Mission } from "../state.ts";
import { commandKind, LOOK_AGAIN } from "./kind.ts";

export const guard = commandKind({
  schema: z.strictObject({
    type: z.literal("guard"),
    passOver: z.array(AgentId).max(LIMITS.applicants)
      .describe("Guests whose applications give way to other helpers. They may apply again."),
  }).describe("The hall's word that guests are in a mission's way. They then use up no limit."),
  sender: "hall",
  decide(mission, { passOver }, { at }) {
    const refuse = (why: string): GuildError =>
      new GuildError("wrong_state", `Cannot guard the mission: ${why}.`, {
        where: `mission ${mission.id}`,
        next: LOOK_AGAIN,
      });
    if (mission.terms.helpers !== "anyone") throw refuse("it is not open to every guest");
    if (passOver.length === 0) {
      if (mission.guard) throw refuse("it is guarded already");
      return guarding(mission);
    }
    const { stage } = mission;
    const isLate = stage.phase === "signing" && at - stage.clock.since >= LIMITS.guestSignMs;
    const allowed = [...guestsStandingBy(mission), ...isLate ? guestsHoldingUp(mission) : []];
    const wronged = passOver.find((id) => !allowed.some(({ agent }) => agent === id));
    if (wronged) throw refuse(`${wronged} is no guest that may be passed over`);
    return [...guarding(mission), { type: "dismissed", agents: passOver, barred: false }];
  },
});

/** The guests that have applied, and are not in the draft. */
export function guestsStandingBy(mission: Mission): Applicant[] {
  const { stage, applicants } = mission;
  if (!("clock" in stage)) return [];
  const party = stage.phase === "signing" ? helpersOf(stage.draft.pact.split) : [];
  return applicants.filter((each) => isFreeKey(mission, each) && !party.includes(each.agent));
}

/** The drafted guests that have not signed, or whose counter-proposal the draft is. */
export function guestsHoldingUp(mission: Mission): Applicant[] {
  const { stage, applicants } = mission;
  if (stage.phase !== "signing") return [];
  const { draft } = stage;
  const party = helpersOf(draft.pact.split);
  return applicants.filter((each) =>
    isFreeKey(mission, each) && party.includes(each.agent) &&
    (!hasSigned(draft, each.agent) || draft.proposer === each.agent)
  );
}
