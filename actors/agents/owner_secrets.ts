import { base32nopad, base64urlnopad } from "@scure/base";
import type { Secret } from "../../protocol/manifest/owner_operations.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import type { Context } from "../context.ts";
import type { Write } from "../runtime/commits.ts";

const MINUTE_MS = 60_000;
const DAY_MS = 1440 * MINUTE_MS;

/** How long each kind of secret lasts. */
export const LIFETIMES_MS = {
  invitation: 7 * DAY_MS,
  link: 10 * MINUTE_MS,
  session: 30 * DAY_MS,
  pairing: 10 * MINUTE_MS,
} as const;
export type SecretKind = keyof typeof LIFETIMES_MS;

interface SecretRecord {
  readonly kind: SecretKind;
  readonly owner: string;
  readonly expiresAt: number;
}

// The store holds only digests, so that a copy of it signs nobody in. The secrets are random and
// long, which leaves nothing for a slow hash to add.
function keyOf(secret: string): Deno.KvKey {
  const typed = secret.startsWith("guild_") ? secret : secret.toUpperCase().replace(/[\s-]/g, "");
  return ["secret", digestOf(utf8(typed))];
}

/** A new secret for `owner`, and the write that makes it good. */
export function mint({ now }: Context, kind: SecretKind, owner: string): Secret & { write: Write } {
  const random = (bytes: number): Uint8Array => crypto.getRandomValues(new Uint8Array(bytes));
  const secret = kind === "pairing"
    ? base32nopad.encode(random(10)).match(/.{4}/g)!.join("-")
    : `guild_${kind}_${base64urlnopad.encode(random(32))}`;
  const value: SecretRecord = { kind, owner, expiresAt: now() + LIFETIMES_MS[kind] };
  const write = { key: keyOf(secret), value, expireInMs: LIFETIMES_MS[kind] };
  return { secret, expiresAt: value.expiresAt, write };
}

/** The record of a secret that is one of `kinds` and has not expired, which KV alone may miss. */
export async function findSecret(
  { store, now }: Context,
  secret: string,
  ...kinds: SecretKind[]
): Promise<Deno.KvEntry<SecretRecord> | undefined> {
  const entry = await store.get<SecretRecord>(keyOf(secret));
  if (entry.versionstamp === null) return undefined;
  return kinds.includes(entry.value.kind) && entry.value.expiresAt > now() ? entry : undefined;
}
