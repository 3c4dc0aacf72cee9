import * as z from "zod";
import { GuildError } from "../../errors.ts";
import { LIMITS, limitsOf } from "../../limits.ts";
import { placesTaken } from "../guard.ts";
import { RoleName, Skill } from "../names.ts";
import { helpersOf } from "../pact.ts";
import { commandKind, expectEligible, expectRoom, roleTermsNamed, stageIn } from "./kind.ts";

export const apply = commandKind({
  schema: z.strictObject({
    type: z.literal("apply"),
    roles: z.array(RoleName).min(1).max(LIMITS.roles),
    skills: z.array(Skill).max(LIMITS.agentSkills),
  }).describe("Offer to take some roles. Applying again changes the offer and keeps its place."),
  sender: "anyone",
  decide(mission, { roles, skills }, { agent, owner }) {
    const stage = stageIn(mission, "apply", "recruiting", "signing");
    if (stage.phase === "signing" && helpersOf(stage.draft.pact.split).includes(agent)) {
      throw new GuildError("wrong_state", "Cannot apply: you are in the party already.", {
        where: `mission ${mission.id}`,
        next: "Accept the pact, propose another split, or withdraw.",
      });
    }
    for (const name of roles) {
      expectEligible(mission, roleTermsNamed(mission, name), { agent, owner, skills });
    }
    const { applicantCommands, applicants } = limitsOf(mission.terms);
    const earlier = mission.used.applications[agent] ?? 0;
    const next = "Look for another mission.";
    expectRoom(earlier, applicantCommands, "applications by one agent", next);
    expectRoom(placesTaken(mission, agent), applicants, "applicants", next);
    return [{ type: "applied", agent, owner, roles: [...new Set(roles)], skills }];
  },
});
