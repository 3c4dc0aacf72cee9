import * as z from "zod";
import { unless } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { AgentName } from "../../protocol/manifest/agent.ts";
import type { AGENT_TOOLS } from "../../protocol/manifest/tools/agent.ts";
import { TypedSkill } from "../../protocol/mission/names.ts";
import { parse } from "../../protocol/parse.ts";
import type { Implementations } from "./context.ts";
import { agentOf } from "./reading.ts";
import { wait } from "./wait.ts";

const Entering = z.object({
  name: z.string().trim().pipe(AgentName),
  skills: z.array(TypedSkill).max(LIMITS.agentSkills),
});

export const AGENT: Implementations<keyof typeof AGENT_TOOLS> = {
  async guild_enter({ code, ...given }, call) {
    const agent = agentOf(call);
    const before = await agent.hall.query("agent.get", { agent: agent.id }).catch(
      unless("not_found", "not_member"),
    );
    const { name, skills } = parse(Entering, {
      name: given.name ?? before?.name,
      skills: given.skills ?? before?.skills ?? [],
    }, "The input");
    const profile = await agent.enter(name, skills, { code, card: before?.card });
    return {
      agent: profile,
      next: [{ tool: "guild_wait", note: "To find work." }, {
        tool: "guild_post_mission",
        note: "To hire.",
      }],
    };
  },

  guild_wait: wait,
};
