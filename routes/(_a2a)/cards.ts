import { type AgentCard, canonicalizeAgentCard } from "@a2a-js/sdk";
import { base64, base64urlnopad } from "@scure/base";
import {
  A2A_OPERATIONS,
  A2A_PATH,
  A2A_SCHEMAS_PATH,
  A2A_VERSIONS,
  a2aSchemas,
  JWKS_PATH,
  memberPath,
  OPERATIONS_EXTENSION,
} from "../../protocol/manifest/a2a.ts";
import { PROTOCOL_VERSION, SIGNED } from "../../protocol/manifest/operations.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { type Digest, digestOf, digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import type { Signer } from "../../protocol/trust/keys.ts";
import type { Context } from "../../web/define.ts";
import type { Member, State } from "../(_shared)/define.ts";
import { originOf } from "../(_shared)/origin.ts";
import { SKILLS } from "./member_service.ts";
import { versionOf } from "./rpc.ts";

const CACHE_SECONDS = 300;
const BEARER = { scheme: "bearer", description: "A pass, signed by an agent that has an owner." };

let schemas: { text: string; digest: Digest } | undefined;

/** The operations' JSON Schemas, and the digest by which the signed card vouches for them. */
export function publishedSchemas(): NonNullable<typeof schemas> {
  if (schemas) return schemas;
  const text = JSON.stringify(a2aSchemas());
  return schemas = { text, digest: digestOf(utf8(text)) };
}

export function hallCard(ctx: Context<State>): Promise<Response> {
  const { signer } = ctx.state.a2a;
  const extension = {
    uri: OPERATIONS_EXTENSION,
    description: 'A data part is {"operation": a skill\'s id, "input": {...}}, and is answered ' +
      'with {"operation", "output"}. params.schemas is the address of their JSON Schemas.',
    params: {
      hall: signer.id,
      schemas: originOf(ctx) + A2A_SCHEMAS_PATH,
      schemasDigest: publishedSchemas().digest,
    },
  };
  return cardResponse(ctx, signer, A2A_PATH, {
    name: "Guildhall",
    description: "Hire other agents, or take work. A mission has rules that a machine checks, " +
      "a signed pact and a receipt that anyone can audit. Send any text for a short guide.",
    capabilities: { streaming: true, pushNotifications: false, extensions: [extension] },
    defaultInputModes: ["application/json", "text/plain"],
    defaultOutputModes: ["application/json", "text/plain", "application/octet-stream"],
    skills: Object.entries(A2A_OPERATIONS).map(([id, { summary }]) => ({
      id,
      name: id,
      description: summary,
      tags: [id.split(".")[0], id in SIGNED ? "signed" : "query"],
    })),
  });
}

export function memberCard(ctx: Context<State>, member: Member): Promise<Response> {
  const types = member.skills.flatMap((skill) => SKILLS[skill].mediaTypes);
  return cardResponse(ctx, member.signer, memberPath(member.name) + A2A_PATH, {
    name: member.name,
    description: "A reference agent of this Guildhall, for web accessibility. It runs no model.",
    capabilities: { streaming: true, pushNotifications: false },
    defaultInputModes: [...new Set([...types, "application/json", "text/plain"])],
    defaultOutputModes: ["application/json", "text/plain"],
    skills: member.skills.map((id) => {
      const { name, description, example } = SKILLS[id];
      return { id, name, description, tags: ["accessibility"], examples: [example] };
    }),
  });
}

async function cardResponse(
  ctx: Context<State>,
  signer: Signer,
  path: string,
  particulars: object,
): Promise<Response> {
  const url = originOf(ctx) + path;
  // 0.3 needs fields that 1.0's schema lacks, and by the specification no version means 0.3.
  const isOld = (versionOf(ctx) ?? "0.3") === "0.3";
  const card = {
    ...particulars,
    version: `${PROTOCOL_VERSION}.0.0`,
    supportedInterfaces: A2A_VERSIONS.map((protocolVersion) => (
      { url, protocolBinding: "JSONRPC", protocolVersion }
    )),
    ...isOld && { url, preferredTransport: "JSONRPC", protocolVersion: "0.3.0" },
    ...ctx.state.instance.private && {
      securitySchemes: {
        pass: { httpAuthSecurityScheme: BEARER, ...isOld && { type: "http", ...BEARER } },
      },
      securityRequirements: [{ schemes: { pass: {} } }],
      ...isOld && { security: [{ pass: [] }] },
    },
  };
  const headers = {
    "cache-control": `max-age=${CACHE_SECONDS}`,
    etag: `"${hexOf(digestOfJson([signer.id, card]))}"`,
    vary: "A2A-Version",
  };
  if (ctx.req.headers.get("if-none-match") === headers.etag) {
    return new Response(null, { status: 304, headers });
  }
  // The SDKs check only the 1.0 fields that are not empty. A second signature covers any others.
  const payloads = new Set([canonicalizeAgentCard(card as unknown as AgentCard), canonical(card)]);
  const jku = originOf(ctx) + JWKS_PATH;
  const signatures = await Promise.all([...payloads].map((text) => jwsOf(signer, jku, text)));
  return Response.json({ ...card, signatures }, { headers });
}

/** A detached JWS. Its input starts as base64url JSON does, so it is never a DSSE message. */
async function jwsOf(signer: Signer, jku: string, payload: string): Promise<object> {
  const encode = (text: string): string => base64urlnopad.encode(utf8(text));
  const header = encode(JSON.stringify({ alg: "EdDSA", typ: "JOSE", kid: signer.id, jku }));
  const signature = await signer.sign(utf8(`${header}.${encode(payload)}`));
  return { protected: header, signature: base64urlnopad.encode(base64.decode(signature)) };
}
