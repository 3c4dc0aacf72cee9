import assert from "node:assert/strict";
import { noise } from "../../protocol/safety/test_samples.ts";
import { tailToSend } from "./log_reading.ts";

Deno.test("a token that the cut would halve is left out whole", () => {
  const rest = "ok\n".repeat(995).trimEnd();
  assert.equal(tailToSend(`${noise(40)}\n${rest}`), `…${rest}`);
});

Deno.test("the end of a key whose first line was cut off is withheld", () => {
  const tail = `${noise(64)}\n${noise(64, 2)}\n-----END RSA PRIVATE KEY-----\n1 failed`;
  assert.equal(tailToSend(tail), "(a private key is withheld)\n1 failed");
});

Deno.test("a passed variable is withheld, unless it is too short to be a secret", () => {
  const variables = { CI: "1", PHRASE: "plum orchard" };
  assert.equal(tailToSend("1 of plum orchard", variables), "1 of ($PHRASE is withheld)");
});

Deno.test("a log that is one long word keeps its end", () => {
  assert.match(tailToSend(`${"x".repeat(4000)}END`), /^…x{2000,}END$/);
});
