import assert from "node:assert/strict";
import { closest, suggest } from "./suggest.ts";

const WORDS = ["table", "text", "covers"];

Deno.test("a slip finds its word, and a stranger finds none", () => {
  for (const slip of ["tabel", "tble", "tables", "TABLE", "cable"]) {
    assert.equal(closest(slip, WORDS), "table");
  }
  for (const word of ["", "review", "x".repeat(1000)]) {
    assert.equal(closest(word, WORDS), undefined);
  }
});

Deno.test("with no near word, the cure is the choices", () => {
  assert.equal(suggest("review", WORDS), "use one of: table, text, covers");
  assert.equal(suggest("review", []), "there are none to choose from");
});
