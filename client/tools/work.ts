import { invalid } from "../../protocol/errors.ts";
import type { WORK_TOOLS } from "../../protocol/manifest/tools/work.ts";
import { Moves } from "../moves.ts";
import { submitTelling } from "../work/omissions.ts";
import type { Implementations } from "./context.ts";
import { judgeOutputs, outputsGiven } from "./given.ts";
import { judged } from "./judged.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import { move, moveFrom, msOf } from "./move.ts";
import { agentOf, viewFor } from "./reading.ts";
import { nextIn } from "./steps.ts";

export const WORK: Implementations<keyof typeof WORK_TOOLS> = {
  guild_say: ({ mission, text, kind, role }, call) =>
    move(call, mission, (moves) => moves.say(text, kind, role)),

  async guild_submit(input, call) {
    const { mission, role, force } = input;
    const moves = await Moves.in(agentOf(call), mission);
    moves.expectAtWork(role);
    const { mirror } = moves;
    // No message is shown here, so none is fetched.
    const view = await viewOf(
      mirror.chain,
      await mirror.posting(),
      () => Promise.resolve(undefined),
    );
    const { outputs, omitted, notes } = await outputsGiven(view, input, call, mirror);
    const result = force
      ? undefined
      : judged(view.posting, await judgeOutputs(view, outputs, call), notes, omitted);
    if (result?.passed === false) {
      return {
        submitted: false,
        why: `${
          omitted.length > 0 ? "It is not your whole change" : "It fails its rules"
        }. No attempt was spent.`,
        ...result,
        next: nextIn(call.door, mission, (await viewFor(call, mission)).next, false),
      };
    }
    return {
      submitted: true,
      ...omitted.length > 0 && { note: "The requester was told what the patch lacks." },
      ...notes.length > 0 && { untrusted: { warnings: notes } },
      ...await moveFrom(call, moves, () => submitTelling(moves, role, outputs, omitted)),
    };
  },

  guild_review({ mission, role, submission, accept, changes }, call) {
    if (accept === (changes !== undefined)) {
      throw invalid("The input", [{
        where: "changes",
        message: "give it when you do not accept, and only then",
      }]);
    }
    return move(call, mission, (moves) => moves.review(role, submission, changes));
  },

  guild_release_role: ({ mission, role, reason }, call) =>
    move(call, mission, (moves) => moves.release(role, reason)),

  guild_claim_role: ({ mission, role, pact }, call) =>
    move(call, mission, async (moves) => {
      await call.consent?.({ kind: "claim", mission, digest: pact, role });
      return await moves.claim(role, pact);
    }),

  guild_grant_time: ({ mission, time, role }, call) =>
    move(call, mission, (moves) => moves.grant(msOf(time), role)),

  guild_cancel_mission: ({ mission, reason }, call) =>
    move(call, mission, (moves) => moves.cancel(reason)),

  async guild_settle({ mission }, call) {
    const moves = await Moves.in(agentOf(call), mission);
    const { outcome, guarantee, steps } = await call.settle!(moves);
    const { next, ending } = await viewFor(call, mission);
    return {
      mission,
      outcome,
      guarantee,
      steps: steps.map(({ key: _, ...step }) => step),
      next: nextIn(call.door, mission, next, ending !== undefined),
    };
  },
};
