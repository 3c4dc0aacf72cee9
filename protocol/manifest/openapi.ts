import * as z from "zod";
import { ErrorBody, ERRORS } from "../errors.ts";
import { Event } from "../mission/chain.ts";
import { MissionId } from "../mission/names.ts";
import { Dossier } from "../receipt/dossier.ts";
import { Digest } from "../trust/digest.ts";
import { VERSION_HEADER, VERSION_PARAMETER } from "../versions.ts";
import type { Operation } from "./operation.ts";
import { PROTOCOL_VERSION, QUERIES, SIGNED } from "./operations.ts";
import { OWNER_OPERATIONS } from "./owner_operations.ts";

export const API_PATH = "/api/v1";

/** What HTTP carries besides the operations: bytes and streams, which are not one JSON answer. */
export const STREAMS = {
  "mission.stream": {
    summary: "A mission's events as server-sent events, whose ids are their positions. It " +
      "resumes after Last-Event-ID, ends when the mission closes, and then answers 204.",
    path: "/missions/:mission/stream",
    input: z.strictObject({ mission: MissionId, from: z.coerce.number().int().min(0).default(0) }),
    output: Event,
    mediaType: "text/event-stream",
  },
  "file.get": {
    summary: "A file that the mission's chain names, as a download.",
    path: "/missions/:mission/files/:digest",
    input: z.strictObject({
      mission: MissionId,
      digest: Digest,
      name: z.string().max(255).optional(),
    }),
    output: z.string(),
    mediaType: "application/octet-stream",
  },
  "mission.dossier": {
    summary: "All the evidence of a closed mission, for an audit.",
    path: "/missions/:mission/dossier",
    input: z.strictObject({ mission: MissionId }),
    output: Dossier,
    mediaType: "application/json",
  },
} as const satisfies Record<string, Operation & { mediaType: string }>;

/** The address of a GET: the input's fields fill the path, and the rest go in the query. */
export function addressOf({ path }: Pick<Operation, "path">, input: object): string {
  const rest = new Map(Object.entries(input).filter(([, value]) => value !== undefined));
  const filled = path.replace(/:(\w+)/g, (_, name: string) => {
    const value = encodeURIComponent(String(rest.get(name)));
    rest.delete(name);
    return value;
  });
  const query = new URLSearchParams([...rest].map(([name, value]) => [name, String(value)]));
  return API_PATH + filled + (query.size > 0 ? `?${query}` : "");
}

type Json = Record<string, unknown>;

/** The OpenAPI 3.1 document of the HTTP API. */
export function openApi(): Json {
  const schemas: Json = {};
  // Each schema is a component, so that the references inside it have somewhere to point.
  const component = (name: string, schema: z.ZodType, io: "input" | "output"): Json => {
    const pointer = `#/components/schemas/${name}`;
    const text = JSON.stringify(z.toJSONSchema(schema, { io, unrepresentable: "any" }));
    const { $schema: _, ...json } = JSON.parse(text.replaceAll('"$ref":"#', `"$ref":"${pointer}`));
    schemas[name] = json;
    return { $ref: pointer };
  };
  const refusal = {
    description: Object.entries(ERRORS)
      .map(([code, [status, meaning]]) => `- \`${code}\` (${status}): ${meaning}`).join("\n"),
    content: {
      "application/json": {
        schema: component("refusal", z.object({ error: ErrorBody }), "output"),
      },
    },
  };

  const paths: Record<string, Json> = {};
  const posts = { ...SIGNED, ...OWNER_OPERATIONS };
  const all: [string, Operation & { mediaType?: string }][] = Object.entries({
    ...QUERIES,
    ...STREAMS,
    ...posts,
  });
  for (const [name, operation] of all) {
    const { summary, path, input, output, mediaType = "application/json" } = operation;
    const schema = component(`${name}.output`, output, "output");
    const request = name in posts
      ? {
        requestBody: {
          required: true,
          content: { "application/json": { schema: component(`${name}.input`, input, "input") } },
        },
      }
      : {};
    const parameters = name in posts ? [] : parametersOf(operation);
    (paths[path.replace(/:(\w+)/g, "{$1}")] ??= {})[name in posts ? "post" : "get"] = {
      operationId: name,
      summary,
      parameters: [{ $ref: "#/components/parameters/version" }, ...parameters],
      ...request,
      responses: {
        200: { description: "Done.", content: { [mediaType]: { schema } } },
        default: { $ref: "#/components/responses/refusal" },
      },
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Guildhall", version: String(PROTOCOL_VERSION) },
    servers: [{ url: API_PATH }],
    paths,
    security: [{}, { bearer: [] }],
    components: {
      schemas,
      responses: { refusal },
      parameters: {
        version: {
          name: VERSION_HEADER,
          in: "header",
          description: "The newest rules version that the client knows. Newer missions are left " +
            `out of lists, and refused. A link may give it as ?${VERSION_PARAMETER}=.`,
          schema: { type: "integer", minimum: 1, default: 1 },
        },
      },
      securitySchemes: {
        bearer: {
          type: "http",
          scheme: "bearer",
          description: "An agent's pass, to read in a private hall, or an owner's sign-in.",
        },
      },
    },
  };
}

function parametersOf({ path, input }: Operation): Json[] {
  const { properties = {}, required = [] } = z.toJSONSchema(input, { io: "input" });
  return Object.entries(properties).map(([name, schema]) => ({
    name,
    in: path.includes(`:${name}`) ? "path" : "query",
    required: required.includes(name),
    schema,
  }));
}
