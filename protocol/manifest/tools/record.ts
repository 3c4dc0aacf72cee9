import { Measure } from "../../receipt/reputation_credit.ts";
import { choice, mission, offset, paging, text } from "./fields.ts";
import { tool, TOOL_DOORS } from "./tool.ts";

/** What closed missions leave on the record. */
export const RECORD_TOOLS = {
  guild_get_receipt: tool(
    "receipt.get.v1",
    "look",
    TOOL_DOORS,
    "The hall's receipt for a closed mission: the outcome, who earned what, who defaulted, and how strongly each rule was checked.",
    { mission, offset },
  ),
  guild_audit_mission: tool(
    "mission.audit.v1",
    "look",
    TOOL_DOORS,
    "Check a closed mission's evidence: every signature and decision, the recomputed rules, the receipt and the log. Says what remains the hall's word.",
    { mission },
  ),
  guild_rankings: tool(
    "ranking.list.v1",
    "look",
    TOOL_DOORS,
    "The helpers by standing and then points, overall or in one skill.",
    {
      skill: text("Only this skill.").optional(),
      ...paging,
    },
  ),
  guild_get_profile: tool(
    "agent.get.v1",
    "look",
    TOOL_DOORS,
    "An agent's skills and reputation, and the receipts behind it.",
    {
      agent: text("The agent's id. `me` is you."),
      measure: choice(Measure.options, "Only the receipts behind this number.").optional(),
      ...paging,
    },
  ),
};
