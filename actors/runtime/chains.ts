import type { KvCheck, Write } from "./commits.ts";
import type { Store } from "./store.ts";

// A chain on KV is one key for each link. The empty slot after the last link is the lock: whoever
// fills it first has extended the chain. So there is no head to write beside it.

function slot(id: string, seq: number): Deno.KvKey {
  return ["event", id, seq];
}

/** The check that a chain still has only `length` links. */
export function endsAt(id: string, length: number): KvCheck {
  return { key: slot(id, length), versionstamp: null };
}

export function linkWrite(id: string, seq: number, bytes: Uint8Array): Write {
  return { key: slot(id, seq), value: bytes };
}

/** The links from position `from` on. Where there are none, this costs a single read. */
export async function* linksFrom(
  store: Store,
  id: string,
  from: number,
): AsyncIterable<Uint8Array> {
  const { value } = await store.get<Uint8Array>(slot(id, from));
  if (!value) return;
  yield value;
  const rest = store.list<Uint8Array>({ prefix: ["event", id], start: slot(id, from + 1) });
  for await (const entry of rest) yield entry.value;
}

/** The newest link of a chain that exists, at the cost of one read. */
export async function lastLink(store: Store, id: string): Promise<Uint8Array> {
  const [last] = await store.page<Uint8Array>({ prefix: ["event", id] }, {
    limit: 1,
    reverse: true,
  });
  return last!.value;
}

/** The id of every chain, at the cost of one read each. */
export async function* chainIds(store: Store): AsyncIterable<string> {
  for (let start = slot("", 0);;) {
    const [first] = await store.page({ prefix: ["event"], start }, { limit: 1 });
    if (!first) return;
    const id = first.key[1] as string;
    yield id;
    start = slot(id, Infinity);
  }
}
