import assert from "node:assert/strict";
import { generated } from "../support/generate.ts";
import { ROOT } from "../support/sources.ts";

Deno.test("the published schemas, vectors and reference are those of the code", async () => {
  for (const [path, text] of Object.entries(await generated())) {
    assert.ok(
      await Deno.readTextFile(ROOT + path) === text,
      `${path} is stale: run deno task generate`,
    );
  }
});
