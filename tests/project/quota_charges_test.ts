import assert from "node:assert/strict";
import { ROOT, sourceFiles } from "../support/sources.ts";

Deno.test("one file charges every quota", () => {
  const charging = sourceFiles().filter((file) =>
    /\bquotas\.(spend|hold\w+)\(/.test(Deno.readTextFileSync(ROOT + file))
  );
  assert.deepEqual(charging, ["actors/api/charge_quotas.ts"]);
});
