import { openRemoteKv } from "../runtime/remote_kv.ts";
import { type Kv, retryWhileLocked } from "../runtime/store.ts";
import { expectKnownFile } from "./format.ts";

export function isServer(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

/** Opens a file, a KV Connect URL, `:memory:` or, with no `place`, the platform's own KV. */
export async function openKv(place: string | undefined): Promise<Kv> {
  if (place && place !== ":memory:" && !isServer(place)) await expectKnownFile(place);
  return await openAnyKv(place);
}

/** The same, whatever format the store has. */
export function openAnyKv(place: string | undefined): Promise<Kv> {
  return place && isServer(place)
    ? openRemoteKv(place)
    : retryWhileLocked(() => Deno.openKv(place));
}
