import * as z from "zod";
import { ErrorBody, type GuildError } from "../errors.ts";
import { FileRef, MissionId } from "../mission/names.ts";
import { Digest } from "../trust/digest.ts";
import { parseRefusal } from "./answer.ts";
import type { Operation } from "./operation.ts";
import { QUERIES, SIGNED } from "./operations.ts";

export const A2A_PATH = "/a2a";
export const A2A_SCHEMAS_PATH = `${A2A_PATH}/schemas.json`;
export const CARD_PATH = "/.well-known/agent-card.json";
export const JWKS_PATH = "/.well-known/jwks.json";
/** Newest first, as a card lists them. */
export const A2A_VERSIONS = ["1.0", "0.3"] as const;
/** The extension that says what a data part may hold. It is a name, not an address. */
export const OPERATIONS_EXTENSION = "urn:guildhall:a2a:operations:v1";

/** Where a reference agent's card and endpoint are. */
export function memberPath(name: string): string {
  return `/agents/${name.toLowerCase()}`;
}

/** All that the A2A door carries. */
export const A2A_OPERATIONS = {
  ...QUERIES,
  "file.get": {
    summary: "A file that the mission's chain names. Its bytes come as a second, raw part.",
    input: z.strictObject({ mission: MissionId, digest: Digest }),
    output: FileRef,
  },
  ...SIGNED,
} as const satisfies Record<string, Omit<Operation, "path">>;
export type A2aOperationName = keyof typeof A2A_OPERATIONS;

/** The JSON Schemas of each operation's input and output, and of a refusal. */
export function a2aSchemas(): object {
  const json = (schema: z.ZodType, io: "input" | "output"): object =>
    z.toJSONSchema(schema, { io, unrepresentable: "any" });
  const operations = Object.entries(A2A_OPERATIONS).map(([name, { summary, input, output }]) => [
    name,
    { summary, input: json(input, "input"), output: json(output, "output") },
  ]);
  return { operations: Object.fromEntries(operations), refusal: json(ErrorBody, "output") };
}

/** A refusal as the metadata of a `google.rpc.ErrorInfo`, which holds only text. */
export function metadataOf(error: GuildError): Record<string, string> {
  return Object.fromEntries(
    Object.entries(error.toJSON()).filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name, typeof value === "string" ? value : JSON.stringify(value)]),
  );
}

const inJson = z.string().transform((text) => JSON.parse(text) as unknown).optional();
const ErrorInfo = z.object({
  metadata: z.looseObject({ problems: inJson, retryAfterMs: inJson }),
});

/** The refusal in a JSON-RPC error's `data`. One made before the door, for its Origin, is bare. */
export function refusalIn(data: unknown): GuildError | undefined {
  try {
    return parseRefusal(Array.isArray(data) ? ErrorInfo.parse(data[0]).metadata : data);
  } catch {
    return undefined;
  }
}
