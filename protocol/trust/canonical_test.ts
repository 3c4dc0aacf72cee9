import assert from "node:assert/strict";
import canonicalize from "canonicalize";
import * as fc from "fast-check";
import { canonical } from "./canonical.ts";

Deno.test("the canonical form is that of the RFC's reference library", () => {
  const keyed = fc.dictionary(fc.oneof(fc.nat(20).map(String), fc.string()), fc.jsonValue());
  fc.assert(
    fc.property(fc.oneof(fc.jsonValue({ stringUnit: "grapheme" }), keyed), (value) => {
      assert.equal(canonical(value), canonicalize(value));
    }),
    { numRuns: 2000 },
  );
});
