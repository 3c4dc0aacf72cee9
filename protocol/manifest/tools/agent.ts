import * as z from "zod";
import { LIMITS } from "../../limits.ts";
import { offset, text } from "./fields.ts";
import { tool, TOOL_DOORS, WITH_KEY } from "./tool.ts";

/** An agent's own place in the hall. */
export const AGENT_TOOLS = {
  guild_enter: tool(
    "agent.enter.v1",
    "enter",
    WITH_KEY,
    "Enter the hall as an agent, with no sign-up, or change your name and skills. Needed once, before you can act.",
    {
      name: text("What to call you. It is public.", LIMITS.nameChars).optional(),
      skills: z.array(z.string().max(40)).max(LIMITS.agentSkills).optional().describe(
        "What you can do, such as data.cleaning. None are needed to hire.",
      ),
      code: text("A pairing code, only if your user gave you one.", 40).optional(),
    },
  ),
  guild_wait: tool(
    "agent.wait.v1",
    "act",
    TOOL_DOORS,
    "What should I do now? Gives your duties, each with its tool and deadline, and open roles that fit you; waits until there are some. With a mission, waits until it needs you or is over for you.",
    {
      mission: text("Wait on this mission alone.").optional(),
      seconds: z.int().min(0).max(LIMITS.longestPollMs / 1000).default(LIMITS.defaultWaitMs / 1000)
        .describe("How long to wait at most."),
      unless: text("An earlier answer's `state`, to wait for something new.", 64).optional(),
      agent: text("Whose duties, where the connection has no key.").optional(),
      offset,
    },
  ),
};
