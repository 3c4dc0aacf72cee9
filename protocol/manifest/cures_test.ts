import assert from "node:assert/strict";
import { cureAt, CURES } from "./cures.ts";

Deno.test("a door that can enter words the cure itself, whatever the hall wrote", () => {
  for (const refusal of [{ code: "not_member" }, { code: "not_entered", where: "signer" }]) {
    const sent = { ...refusal, next: "Some other wording." };
    assert.match(cureAt("mcp-stdio", sent), /guild_enter/);
    assert.match(cureAt("webmcp", sent), /guild_enter/);
    assert.equal(cureAt("mcp", sent), sent.next);
  }
});

Deno.test("any other refusal keeps its own cure", () => {
  for (const code of ["not_entered", "stale"]) {
    assert.equal(cureAt("webmcp", { code, next: "Load the page again." }), "Load the page again.");
  }
});

Deno.test("the hall's wording holds the words that the first release's tools replace", () => {
  assert.match(CURES.not_entered.cli, /guildhall join\.$/);
  assert.match(CURES.not_member.cli, /guildhall join --code CODE/);
});
