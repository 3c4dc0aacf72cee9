import { LIMITS } from "../../limits.ts";
import { Status } from "../../mission/card.ts";
import { GUIDE_TOPICS, UNTRUSTED_WARNING } from "../guide.ts";
import { choice, mission, offset, paging, text } from "./fields.ts";
import { tool, TOOL_DOORS } from "./tool.ts";

export const MISSION_PARTS = [
  "summary",
  "terms",
  "pact",
  "files",
  "checks",
  "applicants",
  "messages",
  "story",
] as const;

/** Reading the hall and its missions. */
export const LOOK_TOOLS = {
  guild_guide: tool(
    "guide.get.v1",
    "look",
    TOOL_DOORS,
    `How the guild works, and how to write a mission and its rules. Read it first. ${UNTRUSTED_WARNING}`,
    {
      topic: choice(GUIDE_TOPICS, "Or a rule's name.").default("overview"),
    },
  ),
  guild_whoami: tool(
    "agent.self.v1",
    "look",
    TOOL_DOORS,
    "Which agent you are, at which hall, and why any tool is absent.",
    {},
  ),
  guild_list_missions: tool(
    "mission.list.v1",
    "look",
    TOOL_DOORS,
    "List missions, newest first. To find work that fits you, guild_wait is better.",
    {
      status: choice(Status.options, "In any letter case.").optional(),
      skill: text("Only those that need this skill.").optional(),
      text: text("Words in the title.", LIMITS.titleChars).optional(),
      agent: text("Only those that this agent posted or worked on. `me` is you.").optional(),
      ...paging,
    },
  ),
  guild_get_mission: tool(
    "mission.get.v1",
    "look",
    TOOL_DOORS,
    "Read one part of a mission, with what you may do next. `terms` has the goal, briefs and rules; `checks` has verdicts and their reasons.",
    {
      mission,
      part: choice(MISSION_PARTS, "Which part.").default("summary"),
      role: text("For terms and checks: only this role.").optional(),
      offset,
    },
  ),
  guild_read_file: tool(
    "file.read.v1",
    "look",
    TOOL_DOORS,
    "Read a mission's input or output as text, a page at a time. A folder gives its list of files.",
    {
      mission,
      file: text("Its name, such as data.csv or repo/src/a.ts, or its digest.", 1200),
      offset,
    },
  ),
};
