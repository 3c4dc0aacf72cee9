import { gzipSync } from "node:zlib";

/** A shorter answer fills a packet or three, and compressing it would cost more than it saves. */
const LEAST_BYTES = 4096;
/** Past this level an answer takes twice as long, to lose a few bytes in a hundred. */
const QUICK_LEVEL = 4;

export function acceptsGzip({ headers }: Request): boolean {
  const entryFor = (coding: string): string | undefined =>
    headers.get("accept-encoding")?.toLowerCase().split(",")
      .find((entry) => entry.split(";")[0]!.trim() === coding);
  const entry = entryFor("gzip") ?? entryFor("*");
  return entry !== undefined && !/;\s*q=0(\.0*)?\s*$/.test(entry);
}

/**
 * Whether another site may have made a browser send `request` with its cookies. That site chooses
 * the text that the answer repeats, and could guess the rest from compressed sizes (BREACH).
 */
export function mayBeProbe({ headers }: Request): boolean {
  return headers.has("cookie") && !/^(same-origin|none)$/.test(headers.get("sec-fetch-site") ?? "");
}

/** A response with the whole of `body`, compressed if it is long and `request` allows. */
export function wholeResponse(
  request: Request,
  body: string | Uint8Array<ArrayBuffer>,
  init: ResponseInit,
): Response {
  if (body.length < LEAST_BYTES) return new Response(body, init);
  const headers = new Headers(init.headers);
  headers.append("vary", "accept-encoding");
  const compresses = acceptsGzip(request) && !mayBeProbe(request);
  if (compresses) headers.set("content-encoding", "gzip");
  const sent = compresses ? new Uint8Array(gzipSync(body, { level: QUICK_LEVEL })) : body;
  return new Response(sent, { status: init.status, headers });
}

/** Like `Response.json`, but compressed if it is long. Not for a value that holds a credential. */
export function jsonResponse(request: Request, value: unknown): Response {
  return jsonTextResponse(request, JSON.stringify(value));
}

export function jsonTextResponse(request: Request, text: string): Response {
  return wholeResponse(request, text, { headers: { "content-type": "application/json" } });
}

/** Reads `response`, which must not be one that waits, and gives it as `wholeResponse` would. */
export async function compressed(request: Request, response: Response): Promise<Response> {
  return wholeResponse(request, await response.bytes(), response);
}
