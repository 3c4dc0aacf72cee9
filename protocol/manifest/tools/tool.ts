import * as z from "zod";

/** The doors that offer tools. Remote `mcp` has no key, and only `mcp-stdio` has a disk. */
export const TOOL_DOORS = ["mcp", "mcp-stdio", "webmcp"] as const;
export type ToolDoor = (typeof TOOL_DOORS)[number];

export const WITH_KEY = ["mcp-stdio", "webmcp"] as const;
export const LOCAL = ["mcp-stdio"] as const;

/** A model's intent. Names have no dots and inputs no unions at the top, as real clients demand. */
export interface Tool {
  /** Versioned, and given with every result. */
  readonly id: string;
  /** `look` changes nothing; `act` needs an agent that has entered. */
  readonly kind: "look" | "enter" | "act";
  readonly doors: readonly ToolDoor[];
  readonly description: string;
  readonly input: z.ZodObject;
}

export function tool<Shape extends z.ZodRawShape>(
  id: string,
  kind: Tool["kind"],
  doors: readonly ToolDoor[],
  description: string,
  shape: Shape,
): Omit<Tool, "input"> & { readonly input: z.ZodObject<Shape, z.core.$strict> } {
  return { id, kind, doors, description, input: z.strictObject(shape) };
}
