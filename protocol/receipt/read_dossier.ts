import { base64 } from "@scure/base";
import { tooNew } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { parse, parseJson, vetJson } from "../parse.ts";
import { utf8 } from "../text/decode.ts";
import type { Digest } from "../trust/digest.ts";
import { describeNeeds } from "../versions.ts";
import { Dossier, type Evidence, unknownNeedsOfDossier } from "./dossier.ts";
import { type ByteSource, outlineOf, readRange } from "./dossier_outline.ts";
import { Flawed } from "./flaw.ts";

const SUBJECT = "The dossier";

/**
 * The evidence in a dossier's bytes, in a `Blob` of them, or in its data. Throws a refusal or
 * `Flawed` if that is no dossier.
 */
export async function readDossier(given: unknown): Promise<Evidence> {
  if (!isByteSource(given)) {
    vetJson(given, SUBJECT);
    return evidenceIn(parseDossier(given));
  }
  const { text, ranges } = await outlineOf(given);
  const data = parseJson(text, SUBJECT);
  // A parser keeps the last of two equal keys, so the first could show a reader anything.
  if (keysInText(text) !== keysInData(data)) {
    throw new Flawed("invalid_input", "dossier", "The dossier gives some field twice.");
  }
  return evidenceIn(parseDossier(data), async (digest) => {
    const [start, end] = ranges.get(digest) ?? [];
    if (start === undefined || end === undefined) return undefined;
    // Base64 is a third longer, and some writers of JSON escape its slashes.
    const isTooLong = end - start > 3 * LIMITS.fileBytes;
    return isTooLong ? new Uint8Array() : await readRange(given, start, end);
  });
}

function isByteSource(given: unknown): given is ByteSource {
  const { size, slice } = Object(given);
  return given instanceof Uint8Array || (typeof size === "number" && typeof slice === "function");
}

/** `literalOf` gives a file's JSON string, if that was left out of `dossier`. */
function evidenceIn(
  { files, ...record }: Dossier,
  literalOf?: (digest: Digest) => Promise<Uint8Array | undefined>,
): Evidence {
  async function file(digest: Digest): Promise<Uint8Array | undefined> {
    const literal = await literalOf?.(digest);
    try {
      return base64.decode(literal ? parseJson(literal, SUBJECT) as string : files[digest]!);
    } catch {
      return undefined;
    }
  }
  return {
    record,
    file,
    async *files() {
      for (const digest of Object.keys(files) as Digest[]) yield [digest, await file(digest)];
    },
  };
}

function parseDossier(data: unknown): Dossier {
  const needs = unknownNeedsOfDossier(data);
  if (needs) throw tooNew(`${SUBJECT} needs ${describeNeeds(needs)}`);
  return parse(Dossier, data, SUBJECT);
}

/** Outside its strings, well-formed JSON has one colon for each key. */
function keysInText(json: Uint8Array): number {
  const [quote, backslash, colon] = utf8('"\\:');
  let keys = 0;
  for (let index = 0, inString = false; index < json.length; index++) {
    const byte = json[index];
    if (byte === backslash) index++;
    else if (byte === quote) inString = !inString;
    else if (byte === colon && !inString) keys++;
  }
  return keys;
}

function keysInData(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const own = Array.isArray(value) ? 0 : 1;
  return Object.values(value).reduce<number>((sum, child) => sum + own + keysInData(child), 0);
}
