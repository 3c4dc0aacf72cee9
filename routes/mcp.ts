import { createMcpHandler, type McpHttpHandler } from "@modelcontextprotocol/server";
import * as z from "zod";
import { NO_FILES } from "../client/hire/input_sources.ts";
import { mcpServer } from "../client/tools/mcp_server.ts";
import type { ToolContext } from "../client/tools/context.ts";
import { GuildError } from "../protocol/errors.ts";
import { LIMITS } from "../protocol/limits.ts";
import { SIGNED } from "../protocol/manifest/operations.ts";
import { compressed } from "../web/compress.ts";
import type { Context } from "../web/define.ts";
import { challengeFor } from "./(_shared)/challenge.ts";
import { define, type State } from "./(_shared)/define.ts";
import { readJson, rpcRefusalResponse, whenOver } from "./(_shared)/http.ts";
import { originOf } from "./(_shared)/origin.ts";
import { credentialsOf } from "./(_shared)/sign_in.ts";

const MOST_DOSSIER_BYTES = 32 * 2 ** 20;

/** What the server of one request works with. The SDK hands it on as that request's `authInfo`. */
interface Extra {
  readonly context: ToolContext;
  readonly over: AbortSignal;
}

/** What this route reads of a message itself. */
const Call = z.object({
  id: z.union([z.string(), z.number()]).optional().catch(undefined),
  params: z.object({ name: z.unknown().optional() }).optional().catch(undefined),
});

let mcp: McpHttpHandler | undefined;

export const handler = define.handlers(async (ctx) => {
  let parsedBody: unknown;
  try {
    if (ctx.req.method === "POST") parsedBody = await readCall(ctx);
  } catch (error) {
    if (error instanceof GuildError) return rpcRefusalResponse(error);
    throw error;
  }
  const call = Call.safeParse(parsedBody).data;
  // A signed operation speaks for itself, and a newcomer's first one makes it a member.
  const needsBearer = ctx.state.instance.private && call?.params?.name !== "guild_send_signed";
  const challenge = needsBearer ? await challengeFor(ctx) : undefined;
  if (challenge) {
    const { body, headers } = rpcRefusalResponse(challenge.refusal, call?.id);
    return new Response(body, {
      status: 401,
      headers: [...headers, ...Object.entries(challenge.headers)],
    });
  }
  mcp ??= createMcpHandler(({ authInfo }) => {
    const { context, over } = authInfo!.extra as unknown as Extra;
    return mcpServer(context, over);
  });
  const extra = { context: contextOf(ctx), over: whenOver(ctx.info) } satisfies Extra;
  // The SDK would read the request's signal, which Deno also aborts after a good answer.
  const { url, method, headers } = ctx.req;
  const request = new Request(url, { method, headers, signal: extra.over });
  const response = await mcp.fetch(request, {
    parsedBody,
    authInfo: { token: "", clientId: "", scopes: [], extra },
  });
  const isWhole = response.headers.get("content-type")?.startsWith("application/json");
  if (!isWhole) return response;
  return response.ok ? await compressed(ctx.req, response) : await withoutNullId(response);
});

/** The SDK's own refusals have JSON-RPC's `id: null`, which MCP forbids and strict clients reject. */
async function withoutNullId(response: Response): Promise<Response> {
  const answer = await response.json();
  if (answer.id === null) delete answer.id;
  const headers = [...response.headers].filter(([name]) => name !== "content-length");
  return Response.json(answer, { status: response.status, headers });
}

/** Only a signed upload may be large: the other tools do their work on the hall's own thread. */
async function readCall(ctx: Context<State>): Promise<unknown> {
  const body = await readJson(ctx, SIGNED["file.upload"].mostBytes);
  const name = Call.safeParse(body).data?.params?.name;
  if (name === "guild_send_signed" || JSON.stringify(body).length <= LIMITS.requestBytes) {
    return body;
  }
  throw new GuildError("too_large", `A call here holds ${LIMITS.requestBytes} bytes at most.`, {
    next: "Use the stdio connector, which reads files from disk.",
  });
}

function contextOf(ctx: Context<State>): ToolContext {
  const { instance } = ctx.state;
  const { address, bearer, hangUp, reserve } = credentialsOf(ctx);
  const hall = instance.door("mcp", { address, bearer, hangUp, reserve });
  return {
    door: "mcp",
    origin: originOf(ctx),
    files: NO_FILES,
    connect: () => Promise.resolve({ hall }),
    costly: {
      charge: () => instance.charge(address),
      judge: (posting, role, delivered, read) =>
        instance.checker.run("judge", { posting, role: role.name, delivered }, read),
      audit: (dossier) => instance.checker.run("audit", dossier),
      mostDossierBytes: MOST_DOSSIER_BYTES,
    },
  };
}
