import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { LIMITS } from "../../protocol/limits.ts";
import { parseJson } from "../../protocol/parse.ts";
import type { Declaration } from "../../protocol/settlement/declaration.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { bounded } from "../site/body.ts";
import type { Sites } from "./coordinator.ts";

/** Runs `use` on a connection of its own, so that nothing outlives a site's restart or a deadline. */
export async function withSite<T>(
  { site, mcp }: Declaration["payload"],
  signal: AbortSignal,
  use: (client: Client) => Promise<T>,
): Promise<T> {
  const client = new Client({ name: "guildhall", version: "1" });
  const transport = new StreamableHTTPClientTransport(new URL(mcp, site), {
    async fetch(url, init): Promise<Response> {
      const either = AbortSignal.any([signal, ...init?.signal ? [init.signal] : []]);
      const response = await fetch(url, { ...init, redirect: "error", signal: either });
      return new Response(bounded(response.body, LIMITS.siteAnswerBytes), response);
    },
  });
  try {
    await client.connect(transport, { signal });
    return await use(client);
  } finally {
    await client.close();
  }
}

/** A tool's result, as data. */
export function callSite(
  site: Declaration["payload"],
  name: string,
  input: object,
  signal: AbortSignal,
): Promise<unknown> {
  return withSite(site, signal, async (client) => {
    const result = await client.callTool({ name, arguments: { ...input } }, { signal });
    const [first] = result.content;
    return result.structuredContent ??
      parseJson(utf8(first?.type === "text" ? first.text : ""), "The site's answer");
  });
}

/** Sites, reached at the MCP endpoints that they declare. */
export const MCP_SITES: Sites = { call: callSite };
