import type { Write } from "./commits.ts";
import type { Store } from "./store.ts";

const CHUNK_BYTES = 64_000;
const INLINE_BYTES = 8192;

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

/** The blob under `key`, or `undefined` if it is absent or was deleted while it was read. */
export async function readBlob(store: Store, key: Deno.KvKey): Promise<Uint8Array | undefined> {
  const { value: head } = await store.get<BlobHead>(key);
  if (!head || head.size <= INLINE_BYTES) return head?.inline;
  const bytes = new Uint8Array(head.size);
  const chunks = await store.getMany<Uint8Array>(chunkKeys(key, head.size));
  for (const [index, { value }] of chunks.entries()) {
    if (!value) return undefined;
    bytes.set(value, index * CHUNK_BYTES);
  }
  return bytes;
}

function chunkKeys(key: Deno.KvKey, size: number): Deno.KvKey[] {
  const length = size <= INLINE_BYTES ? 0 : Math.ceil(size / CHUNK_BYTES);
  return Array.from({ length }, (_, index) => ["chunk", ...key, index]);
}
