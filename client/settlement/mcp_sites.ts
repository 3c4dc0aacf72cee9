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
  const url = new URL(mcp, site);
  // Connecting changes nothing, so it is safe to try twice. A site of 2026-07-28 alone has no
  // `initialize`. It is asked second, since an older site may answer its probe with a plain error.
  const client = await connect(url, "legacy", signal).catch((error) =>
    connect(url, "auto", signal).catch(() => Promise.reject(error))
  );
  try {
    return await use(client);
  } finally {
    await client.close();
  }
}

async function connect(url: URL, mode: "legacy" | "auto", signal: AbortSignal): Promise<Client> {
  const client = new Client({ name: "guildhall", version: "1" }, { versionNegotiation: { mode } });
  const transport = new StreamableHTTPClientTransport(url, {
    async fetch(url, init): Promise<Response> {
      const either = AbortSignal.any([signal, ...init?.signal ? [init.signal] : []]);
      const response = await fetch(url, { ...init, redirect: "error", signal: either });
      return new Response(bounded(response.body, LIMITS.siteAnswerBytes), response);
    },
  });
  try {
    await client.connect(transport, { signal });
    return client;
  } catch (error) {
    await client.close();
    throw error;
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
