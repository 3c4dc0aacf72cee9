import assert from "node:assert/strict";
import { RuleTrial } from "../../tests/support/rule_trial.ts";
import { digest, digestSchema } from "./digest.ts";

const ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

Deno.test("only the very bytes pass, however the digest is written", async () => {
  for (const sha256 of [ABC, ABC.toUpperCase(), `sha256:${ABC}`]) {
    const trial = new RuleTrial(digest, { rule: "digest", sha256 }, "out");
    await trial.passes("abc");
    await trial.fails("abc\n", "digest_mismatch", /over 4 bytes/);
  }
});

Deno.test("a digest of another length is refused", () => {
  const { error } = digestSchema.safeParse({ rule: "digest", sha256: ABC.slice(1) });
  assert.match(error!.issues[0]!.message, /64 hexadecimal digits/);
});
