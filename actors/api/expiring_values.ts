import { GuildError } from "../../protocol/errors.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import type { Context } from "../context.ts";
import { blobWrites, readBlob } from "../runtime/blobs.ts";

const MOST_BYTES = 4 * 2 ** 20;

/** Keeps JSON under a name that is used once, for any instance to find until it expires. */
export async function keep(
  { store, now }: Context,
  name: string,
  value: unknown,
  lifeMs: number,
): Promise<void> {
  const bytes = utf8(JSON.stringify({ value, expiresAt: now() + lifeMs }));
  if (bytes.length > MOST_BYTES) {
    throw new GuildError("too_large", `The result is over ${MOST_BYTES} bytes.`, {
      next: "Send less at a time.",
    });
  }
  const writes = blobWrites(["kept", name], bytes);
  await store.writeAll(writes.map((write) => ({ ...write, expireInMs: lifeMs })));
}

export async function kept({ store, now }: Context, name: string): Promise<unknown> {
  const bytes = await readBlob(store, ["kept", name]);
  const record = bytes && JSON.parse(fromUtf8(bytes)!) as { value: unknown; expiresAt: number };
  return record && record.expiresAt > now() ? record.value : undefined;
}
