import { Point } from "@noble/ed25519";
import { base58, base64, base64urlnopad } from "@scure/base";
import * as z from "zod";
import { parse } from "../parse.ts";
import { native } from "./native.ts";

/** An agent, or a hall: the `did:key` of its Ed25519 public key. */
export const AgentId = z.string()
  .regex(/^did:key:z6Mk[1-9A-HJ-NP-Za-km-z]{44}$/, "must be an Ed25519 did:key")
  .brand<"AgentId">();
export type AgentId = z.infer<typeof AgentId>;

/** 64 bytes in base64, with only one way to write them. */
export const Signature = z.string()
  .regex(/^[A-Za-z0-9+/]{85}[AQgw]==$/, "must be 64 bytes in base64")
  .brand<"Signature">();
export type Signature = z.infer<typeof Signature>;

/** Whatever holds a private key. */
export interface Signer {
  readonly id: AgentId;
  sign(message: Uint8Array): Promise<Signature>;
}

const DID_PREFIX = "did:key:z";
const MULTICODEC = [0xed, 0x01] as const;
// The PKCS #8 wrapping of an Ed25519 seed (RFC 8410), the one form in which WebCrypto takes it.
const PKCS8_PREFIX = [48, 46, 2, 1, 0, 48, 5, 6, 3, 43, 101, 112, 4, 34, 4, 32];
const CACHED_KEYS = 10_000;

/** Throws `invalid_input` unless `text` is the `did:key` of an agent or a hall. */
export function parseAgentId(text: string): AgentId {
  return parse(AgentId, text, "The key");
}

export function agentIdOf(publicKey: Uint8Array): AgentId {
  return AgentId.parse(DID_PREFIX + base58.encode(Uint8Array.of(...MULTICODEC, ...publicKey)));
}

/**
 * The key behind `id`, or `undefined` unless it is canonical, of large order and torsion-free.
 * WebCrypto alone accepts the identity point, under which one signature fits every message.
 */
export function publicKeyOf(id: AgentId): Uint8Array<ArrayBuffer> | undefined {
  const bytes = base58.decode(id.slice(DID_PREFIX.length));
  if (bytes.length !== 34 || bytes[0] !== MULTICODEC[0] || bytes[1] !== MULTICODEC[1]) return;
  const key = new Uint8Array(bytes.subarray(2));
  try {
    const point = Point.fromBytes(key, false);
    return point.isSmallOrder() || !point.isTorsionFree() ? undefined : key;
  } catch {
    return undefined;
  }
}

/** A signer for a 32-byte seed. */
export async function signerFromSeed(seed: Uint8Array): Promise<Signer> {
  if (seed.length !== 32) throw new RangeError(`Cannot use a seed of ${seed.length} bytes`);
  const wrapped = Uint8Array.of(...PKCS8_PREFIX, ...seed);
  const key = await crypto.subtle.importKey("pkcs8", wrapped, "Ed25519", true, ["sign"]);
  const { x } = await crypto.subtle.exportKey("jwk", key);
  const signer = signerFromKey(key, base64urlnopad.decode(x!));
  if (!native) return signer;
  const { sign, createPrivateKey } = native;
  const nativeKey = createPrivateKey({ key: wrapped as never, format: "der", type: "pkcs8" });
  return {
    id: signer.id,
    sign: (message) => Promise.resolve(base64.encode(sign(null, message, nativeKey)) as Signature),
  };
}

/** A signer for a WebCrypto key, which need not be extractable. */
export function signerFromKey(privateKey: CryptoKey, publicKey: Uint8Array): Signer {
  return {
    id: agentIdOf(publicKey),
    async sign(message: Uint8Array): Promise<Signature> {
      const signature = await crypto.subtle.sign("Ed25519", privateKey, message as BufferSource);
      return base64.encode(new Uint8Array(signature)) as Signature;
    },
  };
}

type Verifier = (message: Uint8Array, signature: Uint8Array) => boolean | Promise<boolean>;

// Vetting costs ten verifications, so each key is vetted once. The oldest entry makes room.
const vetted = new Map<AgentId, Verifier>();

/** Whether `signer` has a sound key, and signed `message` with it. */
export async function verifyBytes(
  signer: AgentId,
  message: Uint8Array,
  signature: Signature,
): Promise<boolean> {
  let holds = vetted.get(signer);
  if (!holds) {
    const raw = publicKeyOf(signer);
    if (!raw) return false;
    holds = await verifierOf(raw);
    if (vetted.size >= CACHED_KEYS) vetted.delete(vetted.keys().next().value!);
    vetted.set(signer, holds);
  }
  return await holds(message, base64.decode(signature));
}

async function verifierOf(raw: Uint8Array<ArrayBuffer>): Promise<Verifier> {
  if (!native) {
    const key = await crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);
    return (message, signature) =>
      crypto.subtle.verify("Ed25519", key, signature as BufferSource, message as BufferSource);
  }
  const { verify, createPublicKey } = native;
  const jwk = { kty: "OKP", crv: "Ed25519", x: base64urlnopad.encode(raw) };
  const key = createPublicKey({ key: jwk, format: "jwk" });
  return (message, signature) => verify(null, message, key, signature);
}

/** Enough of an id to tell agents apart by eye. */
export function shortId(id: AgentId): string {
  return `…${id.slice(-8)}`;
}
