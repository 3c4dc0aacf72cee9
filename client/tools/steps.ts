import { guideTo } from "../../protocol/manifest/steps.ts";
import { offers, type ToolDoor } from "../../protocol/manifest/tools.ts";
import type { Step } from "../../protocol/mission/next.ts";
import { isoTime, type Next } from "./result.ts";

/** The tool that takes an action at this door. */
export function toolFor(door: ToolDoor, action: Step["action"]): Pick<Next, "tool" | "note"> {
  const { tool, readFirst, withoutTool, needsPerson } = guideTo(action);
  if (offers(door, tool)) {
    return { tool, note: readFirst && `First read the mission's part "${readFirst}".` };
  }
  const isCarried = offers(door, "guild_send_signed") && !needsPerson;
  return withoutTool && !isCarried
    ? withoutTool
    : { tool: "guild_send_signed", note: `To ${action}.` };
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
