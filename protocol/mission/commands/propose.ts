import * as z from "zod";
import { invalid, type Problem } from "../../errors.ts";
import { limitsOf } from "../../limits.ts";
import { sameJson } from "../../trust/canonical.ts";
import { Digest } from "../../trust/digest.ts";
import { drafted } from "../consequence.ts";
import { helpersOf, Split } from "../pact.ts";
import { POINT_CAPS } from "../terms.ts";
import {
  commandKind,
  expectCurrent,
  expectEligible,
  expectRoom,
  notParty,
  stageIn,
} from "./kind.ts";
import { onePerRole } from "./select.ts";

export const propose = commandKind({
  schema: z.strictObject({ type: z.literal("propose"), pact: Digest, split: Split })
    .describe("Counter a draft with another split. The new draft voids every signature."),
  sender: "anyone",
  decide(mission, body, { agent }) {
    const { draft } = stageIn(mission, "propose", "signing");
    const party = helpersOf(draft.pact.split);
    if (agent !== mission.requester.agent && !party.includes(agent)) {
      throw notParty(mission, "propose");
    }
    expectCurrent("pact", body.pact, draft.digest);
    const next = "Accept the present draft, or withdraw.";
    expectRoom(mission.used.counters, limitsOf(mission.terms).counters, "counter-proposals", next);

    const split = onePerRole(mission, body.split, "split");
    const problems: Problem[] = [];
    const refuse = (message: string): number => problems.push({ where: "split", message });
    if (!sameJson(helpersOf(split).sort(), party.toSorted())) {
      refuse("changes who is in the party; give each of its helpers a role, and nobody else");
    }
    const cap = POINT_CAPS[mission.terms.difficulty];
    if (split.reduce((sum, { points }) => sum + points, 0) > cap) {
      refuse(`offers more than this difficulty's ${cap} points; lower them`);
    }
    if (sameJson(split, draft.pact.split)) refuse("is the present draft; accept that instead");
    if (problems.length > 0) throw invalid("The counter-proposal", problems);

    split.forEach(({ helper }, index) => {
      const applicant = mission.applicants.find((applicant) => applicant.agent === helper)!;
      expectEligible(mission, mission.terms.roles[index]!, applicant);
    });
    return [drafted(mission, split, agent)];
  },
});
