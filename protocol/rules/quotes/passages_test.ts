import assert from "node:assert/strict";
import * as fc from "fast-check";
import { PassageFinder } from "./passages.ts";

Deno.test("the finder agrees with includes on the longest start of each passage", () => {
  const texts = (maxLength: number): fc.Arbitrary<string[]> =>
    fc.array(fc.string({ unit: fc.constantFrom(..."aab😀"), maxLength, size: "max" }), {
      minLength: 1,
    });
  fc.assert(
    fc.property(texts(7), texts(30), (passages, sources) => {
      const finder = new PassageFinder(passages);
      for (const source of sources) finder.search(source);
      for (const passage of passages) {
        let length = passage.length;
        while (!sources.some((source) => source.includes(passage.slice(0, length)))) length--;
        assert.equal(finder.matchedLength(passage), length);
      }
    }),
    { seed: 8, numRuns: 1000 },
  );
});
