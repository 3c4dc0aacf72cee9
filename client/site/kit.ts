import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import * as z from "zod";
import { ERRORS, GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { parse, parseJson } from "../../protocol/parse.ts";
import { type Declaration, DECLARATION_PATH, Site } from "../../protocol/settlement/declaration.ts";
import { AgentId } from "../../protocol/trust/keys.ts";
import { readBounded } from "./body.ts";
import {
  type PageOptions,
  pageResponse,
  pageScript,
  POLYFILL_PATH,
  RELAY_PATH,
  SCRIPT_PATH,
} from "./page.ts";
import { MCP_PATH, PAGE_PATH, Participant, type ParticipantOptions } from "./participant.ts";

export { signerFromSeed } from "../../protocol/trust/keys.ts";
export type { SiteAction, SiteJob as Job } from "./actions.ts";
export type { StepStore as Store } from "./steps.ts";

export interface SiteOptions extends ParticipantOptions, PageOptions {
  /** The largest request that it reads. The default holds the largest file, in base64. */
  readonly mostBytes?: number;
}

export interface SiteKit {
  readonly declaration: Declaration;
  /** The answer to a request for one of the kit's paths. Any other is left to the site. */
  fetch(request: Request): Promise<Response | undefined>;
}

/** Makes a site a participant in settlements, over MCP and WebMCP, on any runtime. */
export async function createSite(options: SiteOptions): Promise<SiteKit> {
  const { polyfill, mostBytes = 2 * LIMITS.fileBytes } = options;
  parse(z.array(Site).optional(), options.exposedTo, "exposedTo");
  parse(z.union([z.literal("anyone"), z.array(AgentId)]), options.requesters, "requesters");
  const participant = await Participant.of(options);
  const { declaration, tools } = participant;
  const mcp = createMcpHandler(() => mcpServer(participant));

  const get = (path: string): Response | undefined => {
    if (path === DECLARATION_PATH) {
      return Response.json(declaration, { headers: { "access-control-allow-origin": "*" } });
    }
    if (path === PAGE_PATH) return pageResponse(options);
    if (path === SCRIPT_PATH) return script(pageScript(tools, options));
    return path === POLYFILL_PATH && polyfill ? script(polyfill) : undefined;
  };
  // No cookie or origin is looked at: a call's authority is its signatures alone.
  const post = async (path: string, request: Request): Promise<Response> => {
    try {
      const body = parseJson(await readBounded(request, mostBytes), "The request's body");
      if (path === MCP_PATH) return await mcp.fetch(detached(request), { parsedBody: body });
      return Response.json(await participant.call(path.slice(RELAY_PATH.length), body));
    } catch (error) {
      if (!(error instanceof GuildError)) throw error;
      return Response.json({ error }, { status: ERRORS[error.code][0] });
    }
  };
  return {
    declaration,
    async fetch(request: Request): Promise<Response | undefined> {
      const { pathname: path } = new URL(request.url);
      if (path !== MCP_PATH && !path.startsWith(RELAY_PATH)) {
        return request.method === "GET" ? get(path) : undefined;
      }
      if (request.method === "POST") return await post(path, request);
      return new Response(null, { status: 405, headers: { allow: "POST" } });
    },
  };
}

function mcpServer(participant: Participant): Server {
  const name = participant.declaration.payload.site;
  const server = new Server({ name, version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools: participant.tools }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const answer = await participant.call(params.name, params.arguments);
    return {
      content: [{ type: "text", text: JSON.stringify(answer) }],
      isError: "error" in answer,
    };
  });
  return server;
}

/** Without its signal: a move runs to its end even if the caller has gone. */
function detached({ url, method, headers }: Request): Request {
  return new Request(url, { method, headers });
}

function script(text: string): Response {
  return new Response(text, { headers: { "content-type": "text/javascript; charset=utf-8" } });
}
