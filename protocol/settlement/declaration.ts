import * as z from "zod";
import { DurationMs } from "../text/duration.ts";
import { AgentId } from "../trust/keys.ts";
import { signedSchema, verify } from "../trust/signing.ts";
import type { Move } from "./statement.ts";

/** Where a site serves its declaration, and the read-only tool that gives the same. */
export const DECLARATION_PATH = "/.well-known/guildhall-site.json";
export const DECLARATION_TOOL = "guild_site_declaration";
const MOST_ACTIONS = 32;

/** An origin that a browser counts as secure. */
export const Site = z.string().max(200).regex(
  /^(https:\/\/[a-z0-9.-]+|http:\/\/(127\.0\.0\.1|([a-z0-9-]+\.)*localhost))(:\d{1,5})?$/,
  "must be an origin with no path, such as https://registry.example; only loopback may use http",
);

export const ActionName = z.string().regex(
  /^[a-z][a-z0-9_]{0,39}$/,
  "must be up to 40 of a-z, 0-9 and _",
);
const tool = ActionName;
const Path = z.string().max(200).regex(/^\/(?!\/)[\w./-]*$/, "must be a path on the site");

/** What can be taken back of an action, and the tool for each move. Nothing is guessed from a name. */
export const Action = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("reservable"),
    reserve: tool,
    confirm: tool,
    cancel: tool,
    status: tool,
    lifetimeMs: DurationMs.describe("How long a hold can be confirmed."),
  }),
  z.strictObject({ kind: z.literal("compensable"), execute: tool, compensate: tool, status: tool }),
  z.strictObject({ kind: z.literal("irreversible"), execute: tool, status: tool }),
]);
export type Action = z.infer<typeof Action>;

/** The tool that makes a move of an action, if its kind has that move. */
export function toolOf(action: Action, move: Move): string | undefined {
  const tools: { kind: string } & Partial<Record<Move, string>> = action;
  return tools[move];
}

export const Declaration = signedSchema(z.strictObject({
  version: z.literal(1),
  site: Site,
  key: AgentId,
  mcp: Path.describe("Its MCP endpoint."),
  page: Path.describe("The page that offers the same tools through WebMCP."),
  actions: z.record(ActionName, Action).refine(
    (all) => Object.keys(all).length <= MOST_ACTIONS,
    `has over ${MOST_ACTIONS}`,
  ),
}));
export type Declaration = z.infer<typeof Declaration>;

/** Why a well-formed declaration cannot be relied on as that of `site`, if it cannot. */
export async function declarationFault(
  declaration: Declaration,
  site: string,
): Promise<string | undefined> {
  const { site: named, key, actions } = declaration.payload;
  if (named !== site) return `it is the declaration of ${named}`;
  if (!await verify(key, "declaration", declaration)) return "its signature does not verify";
  for (const [name, { kind: _, ...moves }] of Object.entries(actions)) {
    const tools = Object.values(moves).filter((value) => typeof value === "string");
    if (new Set([...tools, DECLARATION_TOOL]).size <= tools.length) {
      return `the action ${name} gives one tool two meanings`;
    }
  }
  return undefined;
}
