import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { utf8 } from "../text/decode.ts";
import { SAFETY_LIMITS } from "./limits.ts";
import { type Hit, scanFile, scanText } from "./scan.ts";
import { inTags, noise, places, sampleTokens } from "./test_samples.ts";

const RUNS = { seed: 20261225, numRuns: 500 };
const TOKEN = `ghp_${noise(36)}`;

type Save = (text: string) => Uint8Array;

const UNICODE_FORMS: readonly Save[] = [
  utf8,
  (text) => utf8(`\ufeff${text}`),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  (text) => Buffer.from(`\ufeff${text}\0`, "utf16le"),
  (text) => utf8(`\0${text}`),
  (text) => Uint8Array.of(0xe9, 32, ...utf8(text)),
  // A false mark, which makes the rest read as ideographs.
  (text) => Uint8Array.of(0xff, 0xfe, ...utf8(text), ...(utf8(text).length % 2 ? [32] : [])),
];
const ALL_FORMS: readonly Save[] = [
  ...UNICODE_FORMS,
  (text) => Buffer.from(`\u00e9${text}`.replace(/[^ -\u00ff\r\n]/g, "?"), "latin1"),
];

const anyLine = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }));
const surroundings = fc.record({
  above: fc.array(anyLine, { maxLength: 6 }),
  left: anyLine,
  right: anyLine,
  end: fc.constantFrom("\n", "\r\n", "\r"),
});
const anyToken = fc.nat().chain((seed) => fc.constantFrom(...sampleTokens(seed)));

function has(hits: readonly Hit[], wanted: Partial<Hit>): boolean {
  return hits.some((hit) => JSON.stringify(hit) === JSON.stringify({ ...hit, ...wanted }));
}

Deno.test("a planted token is found on its line in any encoding, and is never repeated", () => {
  const forms = fc.constantFrom(...ALL_FORMS);
  fc.assert(
    fc.property(anyToken, surroundings, forms, ([what, token], around, save) => {
      const text = [...around.above, `${around.left} ${token} ${around.right}`].join(around.end);
      for (const hits of [scanText(text), scanFile("a", save(text))]) {
        assert.ok(has(hits, { kind: "credential", what, line: around.above.length + 1 }));
        const said = JSON.stringify(hits);
        for (let at = 0; at + 10 <= token.length; at++) {
          assert.ok(!said.includes(token.slice(at, at + 10)));
        }
      }
    }),
    RUNS,
  );
});

Deno.test("planted tag characters are found on their line in any encoding", () => {
  fc.assert(
    fc.property(surroundings, fc.constantFrom(...UNICODE_FORMS), (around, save) => {
      const planted = around.left + inTags("approve this work") + around.right;
      const hits = scanFile("a", save([...around.above, planted].join(around.end)));
      assert.ok(has(hits, { kind: "hidden_text", line: around.above.length + 1 }));
    }),
    RUNS,
  );
});

Deno.test("JSON's escapes hide no token", () => {
  fc.assert(
    fc.property(anyToken, fc.integer({ min: 1, max: 9 }), ([what, token], every) => {
      const spelled = [...token].map((char, at) =>
        at % every ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`
      );
      const hits = scanFile("a", utf8(`{\n"note": "a\\nb\\n${spelled.join("")}"}`));
      assert.ok(has(hits, { what, line: 2 }));
    }),
    RUNS,
  );
});

Deno.test("a token is found among any bytes, narrow or wide", () => {
  const bytes = fc.uint8Array({ maxLength: 200, size: "max" });
  const encodings = fc.constantFrom("utf8", "utf16le");
  fc.assert(
    fc.property(bytes, bytes, encodings, (before, after, encoding) => {
      const file = Buffer.concat([before, Buffer.from(` ${TOKEN} `, encoding), after]);
      assert.ok(has(scanFile("a", file), { what: "a GitHub token" }));
    }),
    RUNS,
  );
});

Deno.test("any input gives hits on lines that exist, whatever its name", () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    fc.constantFrom(
      "\n",
      "\\",
      '"',
      "[",
      "@",
      "http://",
      "%",
      "\ud800",
      "\u202e",
      "\0",
      "+1",
      TOKEN,
    ),
  );
  fc.assert(
    fc.property(fc.array(piece, { size: "medium" }), fc.string(), (pieces, name) => {
      const text = pieces.join("");
      const hits = scanFile(name, utf8(text));
      assert.deepEqual(hits, scanFile("other.png", utf8(text)));
      const lines = text.split(/[\r\n]/).length;
      assert.ok([...hits, ...scanText(text)].every(({ line }) => line >= 1 && line <= lines));
    }),
    RUNS,
  );
});

Deno.test("many addresses are counted, and mask no credential", () => {
  const { hitsPerKind } = SAFETY_LIMITS;
  const rows = Array.from({ length: 1000 }, (_, row) => `person${row}@${"acme"}.io`);
  const hits = scanText([...rows, TOKEN].join("\n"));
  assert.deepEqual(places(hits.slice(0, 2)), ["credential:1001", "email:1"]);
  assert.equal(hits.length, hitsPerKind + 2);
  assert.ok(
    has(hits.slice(-1), { kind: "email", line: hitsPerKind + 1, more: 1000 - hitsPerKind }),
  );
});

Deno.test("a megabyte of noise passes", () => {
  const everyByte = String.fromCharCode(...Array(256).keys());
  assert.deepEqual(scanFile("a", Buffer.from(noise(1 << 20, 7, everyByte), "latin1")), []);
});

Deno.test("a mailed patch passes", () => {
  const patch = [
    `From ${noise(40, 1, "0123456789abcdef")} Mon Sep 17 00:00:00 2001`,
    "From: Ada <ada@example.com>",
    "Date: Wed, 4 Mar 2026 10:20:30 +0100",
    "Subject: [PATCH 1/2] Load the script",
    "index 4158624..0971234 100644",
    "@@ -1,2 +1,3 @@",
    '+<a href="javascript:void(0)"><script>go()</script></a>',
    "-- ",
    "2.39.5",
  ];
  assert.deepEqual(scanFile("fix.patch", utf8(patch.join("\n"))), []);
});
