import { base64urlnopad } from "@scure/base";
import * as z from "zod";
import { parse, parseJson } from "../parse.ts";
import { utf8 } from "../text/decode.ts";
import { publicKeyOf, signerFromSeed } from "./keys.ts";

// A stored private key is a JWK (RFC 8037), which other tools read and the scanner recognises.
const PrivateJwk = z.object({
  kty: z.literal("OKP"),
  crv: z.literal("Ed25519"),
  d: z.string().regex(/^[\w-]{42}[AEIMQUYcgkosw048]$/, "must be 32 bytes in base64url"),
});

export async function jwkOf(seed: Uint8Array): Promise<string> {
  const x = base64urlnopad.encode(publicKeyOf((await signerFromSeed(seed)).id)!);
  return JSON.stringify({ kty: "OKP", crv: "Ed25519", x, d: base64urlnopad.encode(seed) });
}

/** The seed in a private JWK. Throws `invalid_input`, which names `subject`. */
export function seedOf(jwk: string, subject: string): Uint8Array {
  return base64urlnopad.decode(parse(PrivateJwk, parseJson(utf8(jwk), subject), subject).d);
}
