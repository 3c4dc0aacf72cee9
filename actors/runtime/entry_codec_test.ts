import assert from "node:assert/strict";
import { concatBytes } from "@noble/hashes/utils.js";
import { decodeEntries, encodeEntry } from "./entry_codec.ts";

const ENTRIES = [
  { key: ["event", "id", 0], value: new Uint8Array([0, 10, 255]) },
  { key: ["timer", 1.5, new Uint8Array([7])], value: true },
  { key: ["€"], value: { lone: "\ud800", absent: undefined, never: Infinity, none: null } },
  { key: ["tags"], value: [["bytes", 0, 1], ["undefined"], [], JSON.parse('{"__proto__": 1}')] },
  { key: ["tree"], value: { hashes: [new Uint8Array(), new Uint8Array(40).fill(3)] } },
];
const ENCODED = concatBytes(...ENTRIES.map(encodeEntry));

Deno.test("entries come back the same, wherever their bytes are cut", async () => {
  for (let cut = 0; cut <= ENCODED.length; cut++) {
    const pieces = [ENCODED.subarray(0, cut), ENCODED.subarray(cut)];
    assert.deepEqual(await Array.fromAsync(decodeEntries(pieces)), ENTRIES);
  }
});

Deno.test("what would not come back the same is refused", async () => {
  for (const value of [new Map(), new Date(), 1n, { deep: new Set() }]) {
    assert.throws(() => encodeEntry({ key: ["odd"], value }), /"odd": its value is not plain/);
  }
  await assert.rejects(Array.fromAsync(decodeEntries([ENCODED.slice(0, -1)])), /cut short/);
  await assert.rejects(Array.fromAsync(decodeEntries([new Uint8Array(8).fill(255)])), /too long/);
});
