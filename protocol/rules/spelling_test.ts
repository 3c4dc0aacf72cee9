import assert from "node:assert/strict";
import { collapseSpace } from "./spelling.ts";

Deno.test("a run of white space is one space, wherever it lies in a long text", () => {
  for (let before = 32_760; before < 32_772; before++) {
    const word = "a".repeat(before);
    assert.equal(collapseSpace(`${word} \n\u00a0\t b\n`), `${word} b `);
  }
});
