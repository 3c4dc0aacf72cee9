import * as z from "zod";
import { LIMITS } from "../../limits.ts";
import { Digest } from "../../trust/digest.ts";
import { Signature } from "../../trust/keys.ts";
import { RoleName, Skill } from "../names.ts";
import { draftOf } from "../state.ts";
import { commandKind, expectCurrent, expectEligible, roleNamed, wrongStatus } from "./kind.ts";

export const claim = commandKind({
  schema: z.strictObject({
    type: z.literal("claim"),
    role: RoleName,
    tenure: z.int().min(2),
    skills: z.array(Skill).max(LIMITS.agentSkills),
    pact: Digest,
    signature: Signature,
  }).describe("Take a vacant role, by signing the pact as it stands."),
  sender: "anyone",
  decide(mission, { role: name, tenure, skills, pact, signature }, { agent, owner }) {
    const role = roleNamed(mission, name, "claim");
    if (role.state.status !== "vacant") throw wrongStatus(role, "claim");
    expectEligible(mission, role.terms, { agent, owner, skills });
    expectCurrent("tenure", tenure, role.tenures.length + 1);
    expectCurrent("pact", pact, draftOf(mission)!.digest);
    return [{ type: "claimed", role: name, agent, owner, signature }];
  },
});
