import { ensureFile } from "../runtime/kv_file.ts";
import { openRemoteKv } from "../runtime/remote_kv.ts";
import { type Kv, retryWhileLocked } from "../runtime/store.ts";
import { expectKnownFile } from "./format.ts";

export function isServer(place: string): boolean {
  return /^https?:\/\//i.test(place);
}

function isFile(place: string | undefined): place is string {
  return !!place && place !== ":memory:" && !isServer(place);
}

/** Opens a file, a KV Connect URL, `:memory:` or, with no `place`, the platform's own KV. */
export async function openKv(place: string | undefined): Promise<Kv> {
  if (isFile(place)) await expectKnownFile(place);
  return await openAnyKv(place);
}

/** The same, whatever format the store has. */
export async function openAnyKv(place: string | undefined): Promise<Kv> {
  if (place && isServer(place)) return await openRemoteKv(place);
  // Deno KV goes on to say what is wrong with a place where no file can be made.
  if (isFile(place)) await ensureFile(place).catch(() => {});
  return await retryWhileLocked(() => Deno.openKv(place));
}
