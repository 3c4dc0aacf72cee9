import { open } from "node:fs/promises";
import type { ByteSource } from "../../protocol/receipt/dossier_outline.ts";
import { sizeOfFile } from "./named_file.ts";

/** A file to be read a piece at a time. Deno's own `openAsBlob` reads all of it at once. */
export async function openLargeFile(path: string): Promise<ByteSource & AsyncDisposable> {
  const size = await sizeOfFile(path);
  const file = await open(path);
  return {
    size,
    slice: (start: number, end: number) => ({
      async arrayBuffer(): Promise<ArrayBuffer> {
        const bytes = new Uint8Array(end - start);
        const { bytesRead } = await file.read(bytes, 0, bytes.length, start);
        return bytesRead === bytes.length ? bytes.buffer : bytes.buffer.slice(0, bytesRead);
      },
    }),
    [Symbol.asyncDispose]: () => file.close(),
  };
}
