import { mission, missionFile, outputs, role } from "./fields.ts";
import { tool, TOOL_DOORS } from "./tool.ts";

/** Checks that send nothing. */
export const DRY_RUN_TOOLS = {
  guild_check_mission: tool(
    "mission.check.v1",
    "look",
    TOOL_DOORS,
    "Dry run: find every fault in a mission before posting it. Nothing is sent.",
    missionFile,
  ),
  guild_check_output: tool(
    "output.check.v1",
    "look",
    TOOL_DOORS,
    "Dry run: run a role's rules on your outputs. Nothing is submitted, and no attempt is spent. It names the rules that it cannot run, such as a `command`.",
    { mission, role, outputs },
  ),
};
