import assert from "node:assert/strict";
import * as fc from "fast-check";
import { fromUtf8, utf8 } from "../text/decode.ts";
import { outlineOf } from "./dossier_outline.ts";

const awkward = fc.string({ unit: fc.constantFrom(...'"\\:,{}[]/é a'), maxLength: 6 });

/** The data that the outline and its ranges stand for. */
async function rejoined(bytes, source = bytes) {
  const { text, ranges } = await outlineOf(source);
  const data = JSON.parse(fromUtf8(text));
  for (const [key, range] of ranges) {
    assert.equal(data.files[key], "");
    data.files[key] = JSON.parse(fromUtf8(bytes.subarray(...range)));
  }
  return { data, cut: ranges.size };
}

Deno.test("an outline lacks the files' strings, and nothing else", async () => {
  const other = fc.oneof(awkward, fc.array(awkward), fc.dictionary(awkward, awkward));
  const files = fc.dictionary(awkward, other);
  const whole = fc.record({ a: other, files, b: fc.record({ files }) });
  await fc.assert(
    fc.asyncProperty(whole, fc.nat(2), async (given, indent) => {
      const text = JSON.stringify(given, null, indent);
      const strings = Object.values(given.files).filter((value) => typeof value === "string");
      assert.deepEqual(await rejoined(utf8(text)), { data: JSON.parse(text), cut: strings.length });
    }),
    { numRuns: 500 },
  );
});

Deno.test("an escape or a quote may lie across the pieces of a Blob", async () => {
  for (let length = 4 * 2 ** 20 - 20; length < 4 * 2 ** 20 - 12; length++) {
    const data = { files: { a: `${"A".repeat(length)}\\"`, b: "B" } };
    const bytes = utf8(JSON.stringify(data));
    assert.deepEqual(await rejoined(bytes, new Blob([bytes])), { data, cut: 2 });
  }
});
