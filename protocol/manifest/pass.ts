import { base64urlnopad } from "@scure/base";
import * as z from "zod";
import { Time } from "../mission/names.ts";
import { fromUtf8, utf8 } from "../text/decode.ts";
import { AgentId, type Signer } from "../trust/keys.ts";
import { sign, signedSchema } from "../trust/signing.ts";

// A pass shows which key is asking, where a request has no signature of its own. It is a bearer
// token for one hall, for as long as its date is near that hall's clock. It can sign nothing.

const PREFIX = "guild_pass_";
const MOST_CHARS = 1000;

export const Pass = signedSchema(z.strictObject({ hall: AgentId, signer: AgentId, at: Time }));
export type Pass = z.infer<typeof Pass>;

export async function passOf(signer: Signer, hall: AgentId, at: number): Promise<string> {
  const pass = await sign(signer, "pass", { hall, signer: signer.id, at });
  return PREFIX + base64urlnopad.encode(utf8(JSON.stringify(pass)));
}

/** The pass in a bearer token, not yet verified, or `undefined` if the token is something else. */
export function readPass(token: string): Pass | undefined {
  if (!token.startsWith(PREFIX) || token.length > MOST_CHARS) return undefined;
  try {
    return Pass.parse(JSON.parse(fromUtf8(base64urlnopad.decode(token.slice(PREFIX.length)))!));
  } catch {
    return undefined;
  }
}
