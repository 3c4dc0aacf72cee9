import { ERRORS, GuildError } from "../../protocol/errors.ts";
import { parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";

export function refusalResponse(error: GuildError): Response {
  const headers: HeadersInit = error.retryAfterMs === undefined
    ? {}
    : { "retry-after": String(Math.ceil(error.retryAfterMs / 1000)) };
  return Response.json({ error }, { status: ERRORS[error.code][0], headers });
}

export async function readJson(request: Request, mostBytes: number): Promise<unknown> {
  return parseJson(await readBody(request, mostBytes), "The request's body");
}

/** A request's body. One that is too large is refused before, or as soon as, it shows that. */
export async function readBody(request: Request, mostBytes: number): Promise<Uint8Array> {
  const tooLarge = (): GuildError =>
    new GuildError("too_large", `The request's body is over ${mostBytes} bytes.`, {
      where: "body",
      next: "Send less at a time.",
    });
  const stated = request.headers.get("content-length");
  if (Number(stated) > mostBytes) throw tooLarge();
  try {
    if (stated !== null) return await request.bytes();
    const chunks: BlobPart[] = [];
    let size = 0;
    for await (const chunk of request.body ?? []) {
      if ((size += chunk.length) > mostBytes) throw tooLarge();
      chunks.push(chunk);
    }
    return await new Blob(chunks).bytes();
  } catch (error) {
    if (error instanceof GuildError) throw error;
    throw new GuildError("invalid_input", "The request's body broke off.", {
      next: "Send it again.",
    });
  }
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
  pieces: AsyncIterable<string>,
  onCancel?: () => void,
): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(utf8(value));
    },
    async cancel(): Promise<void> {
      onCancel?.();
      await iterator.return?.();
    },
  });
}

/** Aborts when the answer has been sent, or the caller has gone. */
export function whenOver({ completed }: Deno.ServeHandlerInfo): AbortSignal {
  const over = new AbortController();
  completed.catch(() => {}).then(() => over.abort());
  return over.signal;
}

/** A refusal for a JSON-RPC endpoint, from before any call could be read. */
export function rpcRefusalResponse(error: GuildError): Response {
  const { status, headers } = refusalResponse(error);
  const code = error.code === "invalid_input" ? -32700 : -32600;
  return Response.json({
    jsonrpc: "2.0",
    id: null,
    error: { code, message: error.message, data: error },
  }, { status, headers });
}
