import { concatBytes } from "@noble/hashes/utils.js";
import { base64 } from "@scure/base";
import * as z from "zod";
import { utf8 } from "../text/decode.ts";
import { canonical } from "./canonical.ts";
import { AgentId, Signature, type Signer, verifyBytes } from "./keys.ts";

/** What a signature is for. The type is signed too, so that none can be used as another. */
export const PAYLOAD_TYPES = {
  command: "application/vnd.guildhall.command.v1+json",
  acknowledgement: "application/vnd.guildhall.acknowledgement.v1+json",
  pact: "application/vnd.guildhall.pact.v1+json",
  profile: "application/vnd.guildhall.profile.v1+json",
  upload: "application/vnd.guildhall.upload.v1+json",
  outage: "application/vnd.guildhall.outage.v1+json",
  pass: "application/vnd.guildhall.pass.v1+json",
  removal: "application/vnd.guildhall.removal.v1+json",
  alive: "application/vnd.guildhall.alive.v1+json",
  tools: "application/vnd.guildhall.tools.v1+json",
  declaration: "application/vnd.guildhall.declaration.v1+json",
  statement: "application/vnd.guildhall.statement.v1+json",
  receipt: "application/vnd.in-toto+json",
} as const;
export type Purpose = keyof typeof PAYLOAD_TYPES;

export interface Signed<T> {
  readonly payload: T;
  readonly signature: Signature;
}

export function signedSchema<T extends z.ZodType>(
  payload: T,
): z.ZodObject<{ payload: T; signature: typeof Signature }, z.core.$strict> {
  return z.strictObject({ payload, signature: Signature });
}

/** DSSE's pre-authentication encoding: the bytes that are really signed. */
export function signedBytes(purpose: Purpose, body: Uint8Array): Uint8Array {
  const type = PAYLOAD_TYPES[purpose];
  return concatBytes(utf8(`DSSEv1 ${type.length} ${type} ${body.length} `), body);
}

export async function sign<T>(signer: Signer, purpose: Purpose, payload: T): Promise<Signed<T>> {
  return { payload, signature: await signer.sign(signedBytes(purpose, utf8(canonical(payload)))) };
}

export function verify(
  signer: AgentId,
  purpose: Purpose,
  { payload, signature }: Signed<unknown>,
): Promise<boolean> {
  return verifyBytes(signer, signedBytes(purpose, utf8(canonical(payload))), signature);
}

/** A DSSE envelope, the form in which pacts and receipts are exported. */
export const Envelope = z.strictObject({
  payloadType: z.string().max(100),
  payload: z.string(),
  signatures: z.array(z.strictObject({ keyid: AgentId, sig: Signature })),
});
export type Envelope = z.infer<typeof Envelope>;

/** DSSE allows either alphabet of base64, so padding may be missing too. */
function standardBase64(text: string): string {
  const standard = text.replaceAll("-", "+").replaceAll("_", "/");
  return standard.padEnd(Math.ceil(standard.length / 4) * 4, "=");
}

/** An envelope as a hall or another tool wrote it, read into the one form that a dossier holds. */
export const ReceivedEnvelope = z.strictObject({
  ...Envelope.shape,
  payload: z.string().overwrite(standardBase64),
  signatures: z.array(z.strictObject({
    keyid: AgentId,
    sig: z.string().overwrite(standardBase64).pipe(Signature),
  })),
});

export function envelopeOf(
  purpose: Purpose,
  payload: unknown,
  signatures: Envelope["signatures"],
): Envelope {
  return {
    payloadType: PAYLOAD_TYPES[purpose],
    payload: base64.encode(utf8(canonical(payload))),
    signatures,
  };
}
