import { GuildError } from "../../protocol/errors.ts";

/** A body that fails as soon as it has passed `mostBytes`. */
export function bounded(
  body: ReadableStream<Uint8Array> | null,
  mostBytes: number,
): ReadableStream<Uint8Array> | undefined {
  let size = 0;
  return body?.pipeThrough(
    new TransformStream({
      transform(chunk, controller): void {
        if ((size += chunk.length) <= mostBytes) return controller.enqueue(chunk);
        throw new GuildError("too_large", `The body is over ${mostBytes} bytes.`, {
          next: "Send less.",
        });
      },
    }),
  );
}

export async function readBounded(
  { body }: Request | Response,
  mostBytes: number,
): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  await bounded(body, mostBytes)?.pipeTo(
    new WritableStream({ write: (chunk) => void chunks.push(chunk) }),
  );
  return new Uint8Array(await new Blob(chunks as BlobPart[]).arrayBuffer());
}
