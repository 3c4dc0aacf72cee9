import { concatBytes } from "@noble/hashes/utils.js";
import type { Write } from "./commits.ts";
import type { Store } from "./store.ts";

const CHUNK_BYTES = 64_000;
const INLINE_BYTES = 8192;
export const PIECE_BYTES = 4 * CHUNK_BYTES;

/** The record under a blob's key. A small blob lies in it, a larger one in chunks. */
export interface BlobHead {
  readonly size: number;
  readonly inline?: Uint8Array;
}

/** The writes that store `bytes` under `key`. The head is last, so a blob that has one is whole. */
export function blobWrites(key: Deno.KvKey, bytes: Uint8Array, facts: object = {}): Write[] {
  const size = bytes.length;
  // KV would store all of the buffer behind a view, so each part is copied out of it.
  if (size <= INLINE_BYTES) {
    return [{ key, value: { ...facts, size, inline: new Uint8Array(bytes) } }];
  }
  const chunks = chunkKeys(key, size).map((chunk, index) => ({
    key: chunk,
    value: new Uint8Array(bytes.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)),
  }));
  return [...chunks, { key, value: { ...facts, size } }];
}

export function blobDeletes(key: Deno.KvKey, { size }: BlobHead): Write[] {
  return [key, ...chunkKeys(key, size)].map((each) => ({ key: each }));
}

/** A blob that is read as it is wanted. Its pieces end early if it is deleted meanwhile. */
export interface Pieces {
  readonly size: number;
  readonly pieces: AsyncIterable<Uint8Array>;
}

/** The blob under `key`, or `undefined` if it is absent or was deleted while it was read. */
export async function readBlob(store: Store, key: Deno.KvKey): Promise<Uint8Array | undefined> {
  const { value: head } = await store.get<BlobHead>(key);
  if (!head || head.size <= INLINE_BYTES) return head?.inline;
  return await joined(piecesOf(store, key, head));
}

export function piecesOf(store: Store, key: Deno.KvKey, { size, inline }: BlobHead): Pieces {
  async function* pieces(): AsyncIterable<Uint8Array> {
    if (inline?.length) yield inline;
    const keys = chunkKeys(key, size);
    while (keys.length > 0) {
      const chunks = await store.getMany<Uint8Array>(keys.splice(0, PIECE_BYTES / CHUNK_BYTES));
      if (chunks.some(({ value }) => !value)) return;
      yield concatBytes(...chunks.map(({ value }) => value!));
    }
  }
  return { size, pieces: pieces() };
}

/** The whole of a blob, or `undefined` if its pieces end early. */
export async function joined({ size, pieces }: Pieces): Promise<Uint8Array | undefined> {
  const bytes = new Uint8Array(size);
  let filled = 0;
  for await (const piece of pieces) {
    bytes.set(piece, filled);
    filled += piece.length;
  }
  return filled === size ? bytes : undefined;
}

function chunkKeys(key: Deno.KvKey, size: number): Deno.KvKey[] {
  const length = size <= INLINE_BYTES ? 0 : Math.ceil(size / CHUNK_BYTES);
  return Array.from({ length }, (_, index) => ["chunk", ...key, index]);
}
