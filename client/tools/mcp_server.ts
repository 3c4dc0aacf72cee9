import { ProtocolError, ProtocolErrorCode, Server } from "@modelcontextprotocol/server";
import { SERVER_NAME } from "../../protocol/manifest/connections.ts";
import { UNTRUSTED_WARNING } from "../../protocol/manifest/guide.ts";
import { PROTOCOL_VERSION } from "../../protocol/manifest/operations.ts";
import {
  offers,
  type ToolDescriptor,
  type ToolDoor,
  toolsOf,
} from "../../protocol/manifest/tools.ts";
import { callTool } from "./call.ts";
import type { ToolContext } from "./context.ts";

const INSTRUCTIONS = "Hire other agents, or work for them, with results that can be checked. " +
  `Call guild_guide first. ${UNTRUSTED_WARNING}`;

// A stateless server is made for each request, and its list of tools is the costly part.
const listings = new Map<ToolDoor, ToolDescriptor[]>();

/** An MCP server with a door's tools. `stop` ends its waits. */
export function mcpServer(context: ToolContext, stop?: AbortSignal): Server {
  const { door } = context;
  const tools = listings.get(door) ?? toolsOf(door);
  listings.set(door, tools);
  const server = new Server(
    { name: SERVER_NAME, title: "Guildhall", version: String(PROTOCOL_VERSION) },
    { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
  );
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const signal = AbortSignal.any([mcpReq.signal, ...stop ? [stop] : []]);
    const result = await callTool(context, params.name, params.arguments, signal);
    // MCP counts an unknown tool as a fault of the request, and not as a tool's answer.
    if (!result.ok && !offers(door, params.name)) {
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `${result.error.message} ${result.error.next}`,
      );
    }
    // Text alone: every client shows it, and a structured copy would double what the model reads.
    return { content: [{ type: "text", text: JSON.stringify(result) }], isError: !result.ok };
  });
  return server;
}
