import assert from "node:assert/strict";
import { scratch } from "../files/test_scratch.ts";
import { ResettableFolder } from "./resettable_folder.ts";

Deno.test("a change is undone even if it keeps the size and the times, within a second", async () => {
  await using dir = scratch({ "tree/a": "1" });
  const path = dir.at("tree/a");
  Deno.utimeSync(path, 1, 1);
  const folder = await ResettableFolder.of(dir.at("tree"), dir.at("copy"));
  for (let round = 0; round < 3; round++) {
    Deno.writeTextFileSync(path, "2");
    Deno.utimeSync(path, 1, 1);
    await folder.reset([]);
    assert.equal(dir.text("tree/a"), "1");
  }
});
