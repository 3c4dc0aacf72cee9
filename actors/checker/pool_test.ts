import assert from "node:assert/strict";
import { CheckerPool } from "./pool.ts";

for (const [what, program] of [["is missing", "/no/such/deno"], ["exits at once", "false"]]) {
  Deno.test(`a pool whose program ${what} says so to every caller`, async () => {
    const pool = new CheckerPool({ program });
    const refused = () =>
      assert.rejects(pool.run("scan", { files: [], scan: "full" }), (error) => {
        assert.equal(error.code, "internal");
        assert.match(error.message, /cannot start the subprocess/);
        assert.ok(error.cause.message.includes(program), error.cause.message);
        return true;
      });
    await Promise.all([refused(), refused(), refused()]).finally(() => pool.close());
  });
}
