import assert from "node:assert/strict";
import * as fc from "fast-check";
import { utf16 } from "../../tests/support/rule_trial.ts";
import { decodeText, fromUtf8, utf8 } from "./decode.ts";

Deno.test("UTF-8 loses its byte order mark and keeps its line ends", () => {
  assert.deepEqual(decodeText(utf8("\ufeffé\r\n😀\r")), { text: "é\r\n😀\r", encoding: "utf-8" });
  assert.deepEqual(decodeText(new Uint8Array()), { text: "", encoding: "utf-8" });
});

Deno.test("UTF-16 is known by its mark or by its zero bytes", () => {
  const text = "id,name\n1,Zürich 😀 and more\n";
  for (const order of ["le", "be"] as const) {
    for (const marked of [true, false]) {
      assert.deepEqual(decodeText(utf16(text, order, marked)), {
        text,
        encoding: `utf-16${order}`,
      });
    }
  }
});

Deno.test("UTF-16 is read from a view at an odd offset, and a lone surrogate is replaced", () => {
  const bytes = new Uint8Array([0, ...utf16("a\ud800b", "le", true)]).subarray(1);
  assert.equal(decodeText(bytes)?.text, "a\ufffdb");
});

Deno.test("what is not UTF-8 is Windows-1252, as the Encoding Standard has it", () => {
  const bytes = Uint8Array.from({ length: 255 }, (_, index) => index + 1);
  const text = new TextDecoder("windows-1252").decode(bytes);
  assert.deepEqual(decodeText(bytes), { text, encoding: "windows-1252" });
  assert.equal(fromUtf8(bytes), undefined);
});

Deno.test("a file that holds NUL is not text", () => {
  assert.equal(decodeText(Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 0x0d)), undefined);
  assert.equal(decodeText(new Uint8Array(64)), undefined);
  assert.equal(decodeText(Uint8Array.of(0xff, 0xfe, 0, 0, 0x61, 0, 0, 0)), undefined, "UTF-32");
});

Deno.test("any text survives UTF-8 and marked UTF-16, at any length", () => {
  const texts = fc.string({ unit: "binary" }).map((text) => `a${text.replaceAll("\0", "")}`);
  fc.assert(
    fc.property(texts, fc.constantFrom(1, 3000), (part, times) => {
      const text = part.repeat(times);
      for (const bytes of [utf8(text), utf16(text, "le", true), utf16(text, "be", true)]) {
        assert.equal(decodeText(bytes)?.text, text);
      }
    }),
    { seed: 1, numRuns: 50 },
  );
});
