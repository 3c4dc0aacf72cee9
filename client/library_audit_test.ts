import assert from "node:assert/strict";
import { audit } from "./mod.ts";

Deno.test("a program that knows no verdict unsupported cannot read it as a pass", async () => {
  const result = await audit({ format: "guildhall.dossier.v9", chunks: [] });
  assert.deepEqual(Object.keys(result), ["verdict", "flaw"]);
  assert.equal(result.verdict, "unsupported");
  assert.throws(() => result.receipt, { code: "unsupported_version" });
  assert.equal((await audit({})).verdict, "fail");
});
