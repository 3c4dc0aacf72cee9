import { offers, type ToolDoor, type ToolName } from "../../protocol/manifest/tools.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { isoTime, type Next } from "./result.ts";

const TOOL_OF: Record<Exclude<Step["action"], "settle">, ToolName> = {
  apply: "guild_apply",
  withdraw: "guild_withdraw",
  select: "guild_select_party",
  propose: "guild_propose_pact",
  accept: "guild_accept_pact",
  submit: "guild_submit",
  run: "guild_run_checks",
  review: "guild_review",
  release: "guild_release_role",
  claim: "guild_claim_role",
  say: "guild_say",
  grant: "guild_grant_time",
  cancel: "guild_cancel_mission",
};

/** The part of a mission to read before an action. */
const READ_FIRST: Partial<Record<Step["action"], string>> = {
  apply: "terms",
  select: "applicants",
  accept: "pact",
  claim: "pact",
  review: "checks",
};

/** The tool that takes an action at this door. */
export function toolFor(door: ToolDoor, action: Step["action"]): Pick<Next, "tool" | "note"> {
  if (action === "settle") {
    if (offers(door, "guild_settle")) return { tool: "guild_settle" };
    const note =
      "No tool can consent to a settlement. Ask your user to, on the mission's page or with guildhall settle.";
    return { tool: "guild_wait", note };
  }
  const tool = TOOL_OF[action];
  const part = READ_FIRST[action];
  if (offers(door, tool)) return { tool, note: part && `First read the mission's part "${part}".` };
  if (door === "mcp") return { tool: "guild_send_signed", note: `To ${action}.` };
  return { tool: "guild_whoami", note: "A command rule must be run, which a browser cannot do." };
}

/** A mission's legal steps as tools, each once, and then how to wait or to see the end. */
export function nextIn(
  door: ToolDoor,
  mission: string,
  steps: readonly Step[],
  isClosed: boolean,
): Next[] {
  if (isClosed) {
    return [{ tool: "guild_get_receipt", args: { mission } }, { tool: "guild_audit_mission" }];
  }
  const tools = [...Map.groupBy(steps, ({ action }) => action)].map(([action, same]): Next => {
    const roles = same.flatMap(({ role }) => role ?? []);
    const deadlines = same.flatMap(({ deadline }) => deadline ?? []);
    return {
      ...toolFor(door, action),
      roles: roles.length > 0 ? roles : undefined,
      due: same.some(({ duty }) => duty) || undefined,
      deadline: deadlines.length > 0 ? isoTime(Math.min(...deadlines)) : undefined,
    };
  });
  return steps.some(({ duty }) => duty)
    ? tools
    : [{ tool: "guild_wait", args: { mission } }, ...tools];
}
