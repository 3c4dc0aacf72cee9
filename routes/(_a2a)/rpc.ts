import { formatSSEErrorEvent, formatSSEEvent } from "@a2a-js/sdk";
import { isLegacyJsonRpcMethod, isV1JsonRpcMethod } from "@a2a-js/sdk/compat/v0_3";
import { LegacyJsonRpcTransportHandler } from "@a2a-js/sdk/compat/v0_3/server";
import { JsonRpcTransportHandler, ServerCallContext } from "@a2a-js/sdk/server";
import * as z from "zod";
import { ERRORS, GuildError, isRefusal } from "../../protocol/errors.ts";
import { A2A_VERSIONS } from "../../protocol/manifest/a2a.ts";
import { parse, parseJson, quote } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { wholeResponse } from "../../web/compress.ts";
import type { Context } from "../../web/define.ts";
import { challengeFor } from "../(_shared)/challenge.ts";
import type { State } from "../(_shared)/define.ts";
import { readBody, retryAfter, streamOf } from "../(_shared)/http.ts";
import { paced } from "../(_shared)/paced.ts";
import { MEMORY_LIMITS } from "../(_shared)/memory_budget.ts";
import { A2aError, a2aError, badParams, expectSmall, rpcErrorOf } from "./errors.ts";
import { RequestHandler, type Service } from "./handler.ts";

/** A quiet stream gets a comment this often, so that proxies keep it open. */
const KEEP_ALIVE_MS = 20_000;

const SENDS_MESSAGE = /^Send|^message\//;

/** The refusals that a missing, forged, misdirected or stale bearer token can cause. */
const BEARER_FAULTS = [
  "not_member",
  "not_signed_in",
  "bad_signature",
  "wrong_hall",
  "invalid_input",
] as const;

const Envelope = z.object({
  jsonrpc: z.literal("2.0"),
  id: z.union([z.string().max(200), z.int(), z.null()]),
  method: z.string().max(200),
  params: z.unknown().default({}),
});
type Envelope = z.infer<typeof Envelope>;

export interface Endpoint {
  /** Called for a well-formed request. It may refuse it. */
  readonly service: () => Service;
  readonly mostBytes: number;
  /** The URIs of the extensions on its card. */
  readonly extensions: readonly string[];
}

/** The A2A version that a request asks for, as major.minor. */
export function versionOf({ req, url }: Context<State>): string | undefined {
  const stated = req.headers.get("a2a-version") || url.searchParams.get("A2A-Version");
  return stated?.replace(/^(\d+\.\d+)\.\d+$/, "$1") || undefined;
}

/** Answers one JSON-RPC request, of A2A 1.0 or 0.3. */
export async function answerRpc(ctx: Context<State>, endpoint: Endpoint): Promise<Response> {
  const headers = extensionHeaders(ctx.req, endpoint);
  let id: Envelope["id"] = null;
  const failed = (thrown: unknown): object => (
    { jsonrpc: "2.0", id, error: rpcErrorOf(thrown, ctx.state.a2a.report) }
  );
  try {
    expectJson(ctx.req);
    const body = await failing("INVALID_REQUEST", () => readBody(ctx, endpoint.mostBytes));
    const json = await failing("PARSE_ERROR", () => parseJson(body, "The request's body"));
    id = Envelope.pick({ id: true }).safeParse(json).data?.id ?? null;
    const call = await failing("INVALID_REQUEST", () => parse(Envelope, json, "The request"));
    if (!SENDS_MESSAGE.test(call.method)) expectSmall(body.length);

    const gone = new AbortController();
    const handler = new RequestHandler(endpoint.service(), body.length, gone.signal);
    const transport = transportFor(call.method, versionOf(ctx) ?? "0.3", handler);
    const answer = await transport.handle(call, new ServerCallContext());
    if (!(Symbol.asyncIterator in answer)) {
      if (!("error" in answer)) {
        const { hold } = ctx.state;
        const text = JSON.stringify(answer);
        headers.set("content-type", "application/json");
        if (hold.bytes <= MEMORY_LIMITS.smallBytes) {
          return wholeResponse(ctx.req, text, { headers });
        }
        const bytes = utf8(text);
        headers.set("content-length", String(bytes.length));
        return paced(new Response(bytes as BodyInit, { headers }), hold);
      }
      throw handler.failure ?? badParams(
        "params",
        `The parameters are not those of ${call.method}.`,
        "Write them as the A2A specification does.",
      );
    }
    // A refusal must come before the stream's headers do.
    const first = await answer.next();
    headers.set("content-type", "text/event-stream");
    headers.set("x-accel-buffering", "no");
    return new Response(streamOf(frames(first, answer, failed), () => gone.abort()), { headers });
  } catch (thrown) {
    const refusal = thrown instanceof A2aError ? thrown.refusal : thrown;
    const challenge = isRefusal(refusal, ...BEARER_FAULTS) ? await challengeFor(ctx) : undefined;
    // A signed operation needs no bearer, so its own faults are no reason to ask for one.
    if (challenge && challenge.refusal.code === (refusal as GuildError).code) {
      return Response.json(failed(challenge.refusal), {
        status: 401,
        headers: [...headers, ...Object.entries(challenge.headers)],
      });
    }
    const status = thrown instanceof A2aError ? thrown.status : 200;
    const advice = refusal instanceof GuildError ? retryAfter(refusal) : {};
    return Response.json(failed(thrown), {
      status,
      headers: [...headers, ...Object.entries(advice)],
    });
  }
}

function expectJson({ headers }: Request): void {
  if (/^application\/(a2a\+)?json\s*(;|$)/i.test(headers.get("content-type") ?? "")) return;
  const refusal = badParams("Content-Type", "The body is not marked as JSON.", "Mark it so.");
  throw new A2aError("CONTENT_TYPE_NOT_SUPPORTED", refusal, 415);
}

/** Runs a step that comes before any method, whose refusal keeps its HTTP status. */
async function failing<T>(reason: A2aError["reason"], step: () => T | Promise<T>): Promise<T> {
  try {
    return await step();
  } catch (error) {
    throw error instanceof GuildError ? new A2aError(reason, error, ERRORS[error.code][0]) : error;
  }
}

/** The versions share no method name, so a caller that forgot the header is still understood. */
function transportFor(
  method: string,
  version: string,
  handler: RequestHandler,
): JsonRpcTransportHandler | LegacyJsonRpcTransportHandler {
  if (!A2A_VERSIONS.some((known) => known === version)) {
    const message = `A2A ${quote(version)} is not spoken here.`;
    const next = `Set A2A-Version to ${A2A_VERSIONS.join(" or ")}.`;
    throw a2aError("VERSION_NOT_SUPPORTED", "invalid_input", message, next);
  }
  // The SDK looks names up in plain objects, where it would find "constructor".
  if (!(method in Object.prototype)) {
    if (isV1JsonRpcMethod(method)) return new JsonRpcTransportHandler(handler);
    if (isLegacyJsonRpcMethod(method)) return new LegacyJsonRpcTransportHandler(handler);
  }
  const message = `A2A has no method ${quote(method)}.`;
  throw a2aError("METHOD_NOT_FOUND", "not_found", message, "Start with SendMessage.");
}

/** Echoes the extensions that were asked for and are known, under either version's header. */
function extensionHeaders(request: Request, { extensions }: Endpoint): Headers {
  const headers = new Headers({ "cache-control": "no-store" });
  for (const name of ["a2a-extensions", "x-a2a-extensions"]) {
    const asked = request.headers.get(name)?.split(",").map((uri) => uri.trim()) ?? [];
    for (const uri of extensions) if (asked.includes(uri)) headers.append(name, uri);
  }
  return headers;
}

async function* frames(
  first: IteratorResult<unknown>,
  rest: AsyncGenerator<unknown, void>,
  failed: (thrown: unknown) => object,
): AsyncIterable<string> {
  try {
    for (let step = first; !step.done;) {
      yield formatSSEEvent(step.value);
      const coming = rest.next();
      while (!await settlesWithin(coming, KEEP_ALIVE_MS)) yield ":\n\n";
      step = await coming;
    }
  } catch (thrown) {
    yield formatSSEErrorEvent(failed(thrown));
  } finally {
    await rest.return();
  }
}

function settlesWithin(promise: Promise<unknown>, ms: number): Promise<boolean> {
  return new Promise((resolve) => {
    const limit = setTimeout(() => resolve(false), ms);
    promise.catch(() => {}).then(() => {
      clearTimeout(limit);
      resolve(true);
    });
  });
}
