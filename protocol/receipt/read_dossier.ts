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
const PIECE_CHARS = 64 * 1024;
const LATIN1 = new TextDecoder("latin1");
const [QUOTE, BACKSLASH, COLON] = [...utf8('"\\:')] as [number, number, number];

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
    return end - start > 3 * LIMITS.fileBytes ? null : await readRange(given, start, end);
  });
}

function isByteSource(given: unknown): given is ByteSource {
  const { size, slice } = Object(given);
  return given instanceof Uint8Array || (typeof size === "number" && typeof slice === "function");
}

/** `literalOf` gives a file's JSON string, if that was left out of `dossier`: `null` if it is too long. */
function evidenceIn(
  { files, ...record }: Dossier,
  literalOf?: (digest: Digest) => Promise<Uint8Array | null | undefined>,
): Evidence {
  async function file(digest: Digest): Promise<Uint8Array | undefined> {
    const literal = await literalOf?.(digest);
    if (literal === null) return undefined;
    try {
      return literal ? decodeLiteral(literal) : base64.decode(files[digest]!);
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

/** Decodes a JSON string of base64 a piece at a time, so that no long string is left to collect. */
function decodeLiteral(literal: Uint8Array): Uint8Array {
  if (literal.includes(BACKSLASH)) return base64.decode(parseJson(literal, SUBJECT) as string);
  const text = literal.subarray(1, -1);
  const bytes = new Uint8Array(Math.ceil(text.length / 4) * 3);
  let filled = 0;
  for (let start = 0; start < text.length; start += PIECE_CHARS) {
    if (filled !== start / 4 * 3) throw new RangeError("The padding is not at the end");
    const piece = base64.decode(LATIN1.decode(text.subarray(start, start + PIECE_CHARS)));
    bytes.set(piece, filled);
    filled += piece.length;
  }
  return bytes.subarray(0, filled);
}

function parseDossier(data: unknown): Dossier {
  const needs = unknownNeedsOfDossier(data);
  if (needs) throw tooNew(`${SUBJECT} needs ${describeNeeds(needs)}`);
  return parse(Dossier, data, SUBJECT);
}

/** Outside its strings, well-formed JSON has one colon for each key. */
function keysInText(json: Uint8Array): number {
  let keys = 0;
  for (let index = 0, inString = false; index < json.length; index++) {
    const byte = json[index];
    if (byte === BACKSLASH) index++;
    else if (byte === QUOTE) inString = !inString;
    else if (byte === COLON && !inString) keys++;
  }
  return keys;
}

function keysInData(value: unknown): number {
  if (typeof value !== "object" || value === null) return 0;
  const own = Array.isArray(value) ? 0 : 1;
  return Object.values(value).reduce<number>((sum, child) => sum + own + keysInData(child), 0);
}
