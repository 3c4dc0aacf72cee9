import { canonical } from "../trust/canonical.ts";
import type { AgentId } from "../trust/keys.ts";
import type { Signed } from "../trust/signing.ts";
import type { Tool, ToolDescriptor } from "./tools.ts";

// Every page loads this file, so it takes only types from the modules that bring schemas.

export const TOOLS_PATH = "/webmcp/tools.json";

/** What a model is told of a tool. A host may add to it, or drop annotations that it lacks. */
export interface Described {
  readonly name: string;
  readonly description: string;
  readonly inputSchema?: unknown;
  readonly annotations?: { readonly readOnlyHint?: boolean };
}

/** A digest for each tool, since a page registers only some of them at a time. */
export interface Fingerprint {
  readonly hall: AgentId;
  readonly tools: Readonly<Record<string, string>>;
}

/** What the hall serves at `TOOLS_PATH`. */
export interface Catalogue {
  readonly tools: readonly (ToolDescriptor & Pick<Tool, "kind">)[];
  readonly fingerprint: Signed<Fingerprint>;
}

export interface Difference {
  readonly name: string;
  readonly how: "changed" | "unlisted" | "missing";
}

export async function digestsOf(tools: readonly Described[]): Promise<Fingerprint["tools"]> {
  return Object.fromEntries(
    await Promise.all(tools.map(async (tool) => [tool.name, await digestOfTool(tool)])),
  );
}

/** How `registered` differs from the `expected` tools of `fingerprint`. */
export async function differences(
  { tools }: Fingerprint,
  expected: readonly string[],
  registered: readonly Described[],
): Promise<Difference[]> {
  const found: Difference[] = [];
  for (const tool of registered) {
    const { name } = tool;
    if (!expected.includes(name)) found.push({ name, how: "unlisted" });
    else if (await digestOfTool(tool) !== tools[name]) found.push({ name, how: "changed" });
  }
  const missing = expected.filter((name) => !registered.some((tool) => tool.name === name));
  return [...found, ...missing.map((name) => ({ name, how: "missing" as const }))];
}

async function digestOfTool(tool: Described): Promise<string> {
  const { name, description, inputSchema, annotations } = tool;
  const readOnly = annotations?.readOnlyHint ?? false;
  const text = new TextEncoder().encode(canonical({ name, description, inputSchema, readOnly }));
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", text));
  return `sha256:${Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
}
