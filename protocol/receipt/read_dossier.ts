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
const PIECE_CHARS = 96 * 1024;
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
  return evidenceIn(parseDossier(data), (digest) => {
    const range = ranges.get(digest);
    return range && decodeAt(given, ...range);
  });
}

function isByteSource(given: unknown): given is ByteSource {
  const { size, slice } = Object(given);
  return given instanceof Uint8Array || (typeof size === "number" && typeof slice === "function");
}

/** `cutOut` decodes a file that was left out of `dossier`. */
function evidenceIn(
  { files, ...record }: Dossier,
  cutOut?: (digest: Digest) => Promise<Uint8Array | undefined> | undefined,
): Evidence {
  const file = (digest: Digest): Promise<Uint8Array | undefined> =>
    cutOut?.(digest) ?? Promise.resolve(decoded(() => files[digest]!));
  return {
    record,
    file,
    async *files() {
      for (const digest of Object.keys(files) as Digest[]) yield [digest, await file(digest)];
    },
  };
}

/** The JSON string of base64 in a range, read a piece at a time, so that little is left to collect. */
async function decodeAt(
  source: ByteSource,
  start: number,
  end: number,
): Promise<Uint8Array | undefined> {
  // Base64 is a third longer than its file, and some writers of JSON escape its slashes.
  if (end - start > 3 * LIMITS.fileBytes) return undefined;
  const bytes = new Uint8Array(Math.ceil((end - start) / 4) * 3);
  let filled = 0;
  for (let at = start + 1; at < end - 1; at += PIECE_CHARS) {
    const text = await readRange(source, at, Math.min(at + PIECE_CHARS, end - 1));
    if (text.includes(BACKSLASH)) {
      const whole = await readRange(source, start, end);
      return decoded(() => parseJson(whole, SUBJECT) as string);
    }
    const piece = decoded(() => LATIN1.decode(text));
    const followsPadding = filled !== (at - start - 1) / 4 * 3;
    if (!piece || followsPadding) return undefined;
    bytes.set(piece, filled);
    filled += piece.length;
  }
  return bytes.subarray(0, filled);
}

function decoded(text: () => string): Uint8Array | undefined {
  try {
    return base64.decode(text());
  } catch {
    return undefined;
  }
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
