import { sha256 } from "@noble/hashes/sha2.js";
import { hex } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../text/decode.ts";
import { canonical } from "./canonical.ts";
import { native } from "./native.ts";

export const Digest = z.string()
  .regex(/^sha256:[0-9a-f]{64}$/, 'must be "sha256:" and 64 lower-case hex digits')
  .brand<"Digest">();
export type Digest = z.infer<typeof Digest>;

/** The digest of a short run of bytes. */
export function digestOf(bytes: Uint8Array): Digest {
  if (!native) return format(sha256(bytes));
  return `sha256:${native.hash("sha256", bytes, "hex")}` as Digest;
}

/** The digest of the canonical form of `value`. */
export function digestOfJson(value: unknown): Digest {
  return digestOf(utf8(canonical(value)));
}

/** The same as `digestOf`, for bytes that may be many: the work leaves the calling thread. */
export async function digestOfFile(bytes: Uint8Array): Promise<Digest> {
  // Below this, handing the work over costs more than doing it.
  if (bytes.length <= (native ? 128 * 1024 : 4096)) return digestOf(bytes);
  return format(new Uint8Array(await crypto.subtle.digest("SHA-256", bytes as BufferSource)));
}

/** The hex digits alone, as in-toto writes them. */
export function hexOf(digest: Digest): string {
  return digest.slice("sha256:".length);
}

function format(hash: Uint8Array): Digest {
  return `sha256:${hex.encode(hash)}` as Digest;
}
