import * as z from "zod";
import { AGENT_TOOLS } from "./tools/agent.ts";
import { DRY_RUN_TOOLS } from "./tools/dry_run.ts";
import { HIRING_TOOLS } from "./tools/hiring.ts";
import { LOOK_TOOLS } from "./tools/look.ts";
import { PARTY_TOOLS } from "./tools/party.ts";
import { RECORD_TOOLS } from "./tools/record.ts";
import { SIGNED_TOOLS } from "./tools/signed.ts";
import type { Tool, ToolDoor } from "./tools/tool.ts";
import { WORK_TOOLS } from "./tools/work.ts";
import { LOCAL_TOOLS } from "./tools/local.ts";

export { MISSION_PARTS } from "./tools/look.ts";
export { type Tool, TOOL_DOORS, type ToolDoor } from "./tools/tool.ts";

/** Every result is shorter than this, as JSON. */
export const RESULT_CHARS = 4000;

/** In the order that clients list them. Hiring is the connector's, and the rest is in `client/tools/`. */
export const TOOLS = {
  ...LOOK_TOOLS,
  ...RECORD_TOOLS,
  ...DRY_RUN_TOOLS,
  ...AGENT_TOOLS,
  ...PARTY_TOOLS,
  ...WORK_TOOLS,
  ...LOCAL_TOOLS,
  ...HIRING_TOOLS,
  ...SIGNED_TOOLS,
} as const satisfies Record<string, Tool>;

export type ToolName = keyof typeof TOOLS;
export type ToolInput<Name extends ToolName> = z.output<(typeof TOOLS)[Name]["input"]>;

export interface ToolDescriptor {
  readonly name: ToolName;
  readonly description: string;
  readonly inputSchema: { type: "object"; [keyword: string]: unknown };
  readonly annotations: { readonly readOnlyHint: boolean; readonly consequentialHint?: true };
}

export function offers(door: ToolDoor, name: string): name is ToolName {
  return Object.hasOwn(TOOLS, name) && TOOLS[name as ToolName].doors.includes(door);
}

/** A door's tools as a client lists them: plain JSON Schema, with no label and no references. */
export function toolsOf(door: ToolDoor): ToolDescriptor[] {
  return Object.keys(TOOLS).filter((name) => offers(door, name)).map((name) => {
    const { description, input, kind } = TOOLS[name];
    const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input", override: plainer });
    const readOnlyHint = kind === "look" || name === "guild_wait";
    return {
      name,
      description,
      inputSchema: { ...schema, type: "object" },
      // Settling acts on other sites, and some of that cannot be taken back.
      annotations: { readOnlyHint, ...name === "guild_settle" && { consequentialHint: true } },
    };
  });
}

/** Leaves out what tells a model nothing, and what some clients cannot take. */
function plainer({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  for (const noise of ["maxLength", "propertyNames", "pattern", "format"]) delete jsonSchema[noise];
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  const { additionalProperties: extra } = jsonSchema;
  if (typeof extra === "object" && Object.keys(extra).length === 0) {
    jsonSchema.additionalProperties = true;
  }
}
