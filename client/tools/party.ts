import { inBrief } from "../hire/published.ts";
import type { PARTY_TOOLS } from "../../protocol/manifest/tools/party.ts";
import { parse } from "../../protocol/parse.ts";
import { explain } from "../../protocol/settlement/guarantee.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import type { Call, Implementations } from "./context.ts";
import { prepareGiven } from "./given.ts";
import { move, msOf } from "./move.ts";
import { agentOf, whoIs } from "./reading.ts";
import { nextIn } from "./steps.ts";

export const PARTY: Implementations<keyof typeof PARTY_TOOLS> = {
  async guild_post_mission(input, call) {
    const agent = agentOf(call);
    const prepared = await prepareGiven(input, call);
    if (prepared.terms.presign) await call.consent?.({ kind: "presign", prepared });
    const { mission, next } = await agent.post(prepared);
    const { roles } = await agent.hall.query("mission.helpers", { mission });
    const unserved = roles.filter(({ active }) => active === 0).map(({ role }) => role);
    const stall = `No active helper fits ${unserved.join(", ")}, so the mission may wait. Skills ` +
      "must match exactly: tell your user, who can start a helper or have you post with others.";
    const running = await call.runner?.adopt(agent, mission);
    const unconfined = running && await call.runner!.warning();
    return {
      mission,
      runner: running && "This connector runs its command and tests rules, while it lives.",
      url: `${call.origin}/missions/${mission}`,
      readers: agent.info.private ? "the hall's members" : "anyone who can reach the hall",
      activeHelpers: roles,
      presigned: prepared.terms.presign,
      settlement: prepared.terms.settlement && explain(prepared.terms.settlement),
      publishedFolders: prepared.published.map(inBrief),
      warnings: [
        ...unconfined ? [unconfined] : [],
        ...unserved.length > 0 ? [stall] : [],
        ...prepared.warnings,
      ],
      next: nextIn(call.door, mission, next, false),
    };
  },

  guild_apply: ({ mission, roles }, call) => move(call, mission, (moves) => moves.apply(roles)),

  guild_withdraw: ({ mission }, call) => move(call, mission, (moves) => moves.withdraw()),

  guild_select_party: ({ mission, party }, call) =>
    move(
      call,
      mission,
      (moves) =>
        moves.select(party.map(({ role, helper }) => ({ role, helper: idOf(call, helper) }))),
    ),

  guild_decline: ({ mission, helper }, call) =>
    move(call, mission, (moves) => moves.decline(idOf(call, helper))),

  guild_propose_pact: ({ mission, changes }, call) =>
    move(call, mission, (moves) =>
      moves.propose(changes.map(({ role, helper, points, time }) => ({
        role,
        points,
        helper: helper === undefined ? undefined : idOf(call, helper),
        workMs: time === undefined ? undefined : msOf(time),
      })))),

  guild_accept_pact: ({ mission, pact }, call) =>
    move(call, mission, async (moves) => {
      await call.consent?.({ kind: "accept", mission, digest: pact });
      return await moves.accept(pact);
    }),
};

function idOf(call: Call, helper: string): AgentId {
  return parse(AgentId, whoIs(call, helper === "you" ? "me" : helper), "The helper");
}
