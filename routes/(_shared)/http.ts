import { ERRORS, GuildError } from "../../protocol/errors.ts";
import { parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { type Hold, MEMORY_LIMITS } from "./memory_budget.ts";

export function refusalResponse(error: GuildError): Response {
  return Response.json({ error }, { status: ERRORS[error.code][0], headers: retryAfter(error) });
}

/** The header that says when to try again, if the refusal does. */
export function retryAfter({ retryAfterMs }: { retryAfterMs?: number }): Record<string, string> {
  return retryAfterMs === undefined
    ? {}
    : { "retry-after": String(Math.ceil(retryAfterMs / 1000)) };
}

/** A request, with its part of the hall's memory. */
interface Incoming {
  readonly req: Request;
  readonly state: { readonly hold: Hold };
}

export async function readJson(incoming: Incoming, mostBytes: number): Promise<unknown> {
  return parseJson(await readBody(incoming, mostBytes), "The request's body");
}

/** A request's body. One that is too large is refused before, or as soon as, it shows that. */
export async function readBody(
  { req, state: { hold } }: Incoming,
  mostBytes: number,
): Promise<Uint8Array> {
  const stated = req.headers.get("content-length");
  if (Number(stated) > mostBytes) throw tooLarge(mostBytes);
  try {
    if (stated !== null && Number(stated) <= MEMORY_LIMITS.freeBytes) return await req.bytes();
    return req.body ? await readCounted(req.body, mostBytes, hold) : new Uint8Array();
  } catch (error) {
    if (error instanceof GuildError) throw error;
    throw new GuildError("invalid_input", "The request's body broke off.", {
      next: "Send it again.",
    });
  }
}

async function readCounted(
  body: ReadableStream<Uint8Array>,
  mostBytes: number,
  hold: Hold,
): Promise<Uint8Array> {
  const reader = body.getReader();
  const stop = (): Promise<void> => reader.cancel().catch(() => {});
  let refusal: GuildError | undefined;
  using peer = hold.waitForPeer((error) => {
    refusal = error;
    stop();
  });
  // One buffer that doubles, since a list of chunks would cost far more than a trickle's bytes.
  let bytes = new Uint8Array();
  let size = 0;
  try {
    for (let chunk: Uint8Array | undefined; (chunk = (await reader.read()).value);) {
      const total = size + chunk.length;
      if (total > mostBytes) throw tooLarge(mostBytes);
      peer.moved(chunk.length);
      hold.take(chunk.length);
      if (total > bytes.length) {
        bytes = new Uint8Array(bytes.buffer.transfer(Math.min(2 * total, mostBytes)));
      }
      bytes.set(chunk, size);
      size = total;
    }
  } catch (error) {
    // At once, or a crowd of uploads would all be refused for the room of those already refused.
    hold.give(hold.bytes);
    stop();
    throw error;
  }
  if (refusal) throw refusal;
  return bytes.subarray(0, size);
}

function tooLarge(mostBytes: number): GuildError {
  return new GuildError("too_large", `The request's body is over ${mostBytes} bytes.`, {
    where: "body",
    next: "Send less at a time.",
  });
}

/** The headers of a file that a browser saves and never runs, whatever is in it or its name. */
export function downloadHeaders(name: string, type = "application/octet-stream"): HeadersInit {
  const encoded = encodeURIComponent(name.toWellFormed())
    .replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return {
    "content-type": type,
    "content-disposition": `attachment; filename*=UTF-8''${encoded}`,
    "content-security-policy": "sandbox; default-src 'none'",
  };
}

/** A body that asks `pieces` for more only as fast as its reader takes it. */
export function streamOf(
  pieces: AsyncIterable<string | Uint8Array>,
  onCancel?: () => void,
): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(typeof value === "string" ? utf8(value) : value);
    },
    async cancel(): Promise<void> {
      onCancel?.();
      await iterator.return?.();
    },
    // A source that has something to cancel starts at once: one that never began runs no `finally`.
  }, { highWaterMark: onCancel ? 1 : 0 });
}

/** Aborts when the answer has been sent, or the caller has gone. */
export function whenOver({ completed }: Deno.ServeHandlerInfo): AbortSignal {
  const over = new AbortController();
  completed.catch(() => {}).then(() => over.abort());
  return over.signal;
}

/** A refusal for a JSON-RPC endpoint. Where no `id` could be read, A2A has `null`, and MCP none. */
export function rpcRefusalResponse(error: GuildError, id?: string | number | null): Response {
  const { status, headers } = refusalResponse(error);
  const code = error.code === "invalid_input" ? -32700 : -32600;
  return Response.json({
    jsonrpc: "2.0",
    id,
    error: { code, message: `${error.message} ${error.next}`, data: error },
  }, { status, headers });
}
