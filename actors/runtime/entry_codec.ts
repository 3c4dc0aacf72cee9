import { concatBytes } from "@noble/hashes/utils.js";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";

// KV keeps values in V8's own encoding, which an older Deno cannot read. This one belongs to no
// runtime. An entry is two lengths of four bytes each, the JSON of `[key, value]`, and the bytes of
// its byte arrays. In that JSON an array stands for what JSON lacks, and its first item says what.

export interface Entry {
  readonly key: Deno.KvKey;
  readonly value: unknown;
}

const LENGTHS_BYTES = 8;
/** KV's largest entry stays well below this, even with each character escaped. */
const MOST_ENTRY_BYTES = 2 ** 20;

type Tagged =
  | ["list", ...unknown[]]
  | ["bytes", number, number]
  | ["number", string]
  | ["undefined"];

/** Throws for a value that would not come back the same, such as a Map. */
export function encodeEntry({ key, value }: Entry): Uint8Array {
  const arrays: Uint8Array[] = [];
  let size = 0;
  const plain = (value: unknown): unknown => {
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (value === undefined) return ["undefined"];
    if (typeof value === "number") return Number.isFinite(value) ? value : ["number", `${value}`];
    if (Array.isArray(value)) return ["list", ...value.map(plain)];
    if (value instanceof Uint8Array) {
      arrays.push(value);
      return ["bytes", size, size += value.length];
    }
    if (Object.getPrototypeOf(value) === Object.prototype) return mapFields(value, plain);
    throw new Error(`Cannot copy an entry of "${String(key[0])}": its value is not plain data`);
  };
  const json = utf8(JSON.stringify([plain(key), plain(value)]));
  const lengths = new DataView(new ArrayBuffer(LENGTHS_BYTES));
  lengths.setUint32(0, json.length);
  lengths.setUint32(4, size);
  return concatBytes(new Uint8Array(lengths.buffer), json, ...arrays);
}

/** The entries in `pieces`, wherever those were cut. */
export async function* decodeEntries(pieces: AsyncIterable<Uint8Array>): AsyncIterable<Entry> {
  let rest: Uint8Array = new Uint8Array();
  for await (const piece of pieces) {
    for (rest = concatBytes(rest, piece); rest.length >= LENGTHS_BYTES;) {
      const lengths = new DataView(rest.buffer, rest.byteOffset);
      const jsonEnd = LENGTHS_BYTES + lengths.getUint32(0);
      const end = jsonEnd + lengths.getUint32(4);
      if (end > MOST_ENTRY_BYTES) throw new Error("Cannot read an entry: it is too long");
      if (end > rest.length) break;
      yield decodeEntry(rest.subarray(LENGTHS_BYTES, jsonEnd), rest.subarray(jsonEnd, end));
      rest = rest.subarray(end);
    }
  }
  if (rest.length > 0) throw new Error("Cannot read the last entry: it is cut short");
}

function decodeEntry(json: Uint8Array, arrays: Uint8Array): Entry {
  const revived = (value: unknown): unknown => {
    if (typeof value !== "object" || value === null) return value;
    if (!Array.isArray(value)) return mapFields(value, revived);
    const tagged = value as Tagged;
    switch (tagged[0]) {
      case "list":
        return tagged.slice(1).map(revived);
      case "bytes":
        // A copy, since KV would store all of the buffer behind a view.
        return arrays.slice(tagged[1], tagged[2]);
      case "number":
        return Number(tagged[1]);
      case "undefined":
        return undefined;
    }
  };
  const [key, value] = (JSON.parse(fromUtf8(json)!) as unknown[]).map(revived);
  return { key: key as Deno.KvKey, value };
}

function mapFields(fields: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(value)]));
}
