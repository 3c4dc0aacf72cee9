import { base64urlnopad } from "@scure/base";
import { publicKeyOf } from "../../protocol/trust/keys.ts";
import { define } from "../(_shared)/define.ts";

export const handler = define.handlers({
  GET({ state: { a2a } }) {
    const keys = [a2a, ...a2a.members].map(({ signer: { id } }) => ({
      kty: "OKP",
      crv: "Ed25519",
      alg: "EdDSA",
      use: "sig",
      kid: id,
      x: base64urlnopad.encode(publicKeyOf(id)!),
    }));
    return Response.json({ keys });
  },
});
