import assert from "node:assert/strict";
import released from "../../fixtures/release_1/surface.json" with { type: "json" };
import { surface } from "./surface.ts";
import { breaks, need } from "./surface_tree.ts";

Deno.test("all that a program could name in the first release is here, and asks no more", async () => {
  assert.deepEqual(breaks(released, await surface()), []);
});

Deno.test("a name that goes, or an input that becomes required, is a break", () => {
  const changed = structuredClone(released);
  delete changed.commands.work["--once"];
  changed.commands.post["--out"]["!"] = true;
  delete changed.routes["GET /board"];
  delete changed.tools.guild_say.doors.webmcp;
  changed.tools.guild_say.input.language = need(true);
  delete changed.library.guildhall.Moves.withdraw;
  assert.deepEqual(breaks(released, changed), [
    "commands > post > --out has become required",
    "commands > work > --once is missing",
    "routes > GET /board is missing",
    "tools > guild_say > doors > webmcp is missing",
    "tools > guild_say > input > language has become required",
    "library > guildhall > Moves > withdraw is missing",
  ]);
});

Deno.test("a new command, an optional input or a relaxed one is no break", () => {
  const grown = structuredClone(released);
  grown.commands.dance = { "argument 1": need(true) };
  grown.tools.guild_say.input.voice = { pitch: need(true) };
  delete grown.commands.work["--run"]["!"];
  assert.deepEqual(breaks(released, grown), []);
});
