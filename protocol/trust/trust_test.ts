import assert from "node:assert/strict";
import { Point } from "@noble/ed25519";
import { base64, hex } from "@scure/base";
import { vectorTest } from "../../tests/support/vectors.ts";
import { utf8 } from "../text/decode.ts";
import { canonical } from "./canonical.ts";
import { digestOf, digestOfFile } from "./digest.ts";
import { agentIdOf, publicKeyOf, Signature, signerFromSeed, verifyBytes } from "./keys.ts";
import { salted, unsalted } from "./salted.ts";
import { sign, signedBytes, verify } from "./signing.ts";

const readJson = (folder, name) => JSON.parse(Deno.readTextFileSync(new URL(name, folder)));

vectorTest("jcs-rfc8785", "each input gives the published bytes", (folder) => {
  const names = [...Deno.readDirSync(new URL("input/", folder))].map((entry) => entry.name);
  assert.equal(names.length, 6);
  for (const name of names) {
    const expected = Deno.readFileSync(new URL(`output/${name}`, folder));
    assert.deepEqual(utf8(canonical(readJson(folder, `input/${name}`))), expected, name);
  }
});

vectorTest("jcs-rfc8785", "numbers are written as published", (folder) => {
  const cases = readJson(folder, "numbers.json");
  assert.ok(cases.length > 0);
  for (const { ieee754Hex, expected } of cases) {
    const view = new DataView(hex.decode(ieee754Hex.padStart(16, "0")).buffer);
    assert.equal(canonical(view.getFloat64(0)), expected);
  }
});

vectorTest("ed25519-rfc8032", "keys and signatures match", async (folder) => {
  const cases = readJson(folder, "rfc8032-ed25519.json");
  assert.ok(cases.length >= 4);
  for (const { priv, pub, msg, sig } of cases) {
    const signer = await signerFromSeed(hex.decode(priv));
    assert.equal(hex.encode(publicKeyOf(signer.id)), pub);
    const signature = await signer.sign(hex.decode(msg));
    assert.equal(hex.encode(base64.decode(signature)), sig);
    assert.ok(await verifyBytes(signer.id, hex.decode(msg), signature));
    assert.ok(!await verifyBytes(signer.id, hex.decode(`${msg}00`), signature));
  }
});

Deno.test("what JSON cannot carry is not canonicalized", () => {
  for (const value of [new Map(), { a: new Date(0) }, [undefined], 1n, NaN, "\ud800", () => 1]) {
    assert.throws(() => canonical(value));
  }
  assert.equal(canonical({ b: undefined, a: [1.0, "é"] }), '{"a":[1,"é"]}');
});

Deno.test("both ways to a digest give SHA-256", async () => {
  assert.equal(
    digestOf(utf8("abc")),
    "sha256:ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
  );
  const large = new Uint8Array(100_000).fill(7);
  assert.equal(await digestOfFile(large), digestOf(large));
});

Deno.test("a signature that fits every message under the identity key is refused", async () => {
  const identity = Point.ZERO.toBytes();
  const anything = base64.encode(Uint8Array.of(...identity, ...new Uint8Array(32)));
  assert.equal(await verifyBytes(agentIdOf(identity), utf8("pay me"), anything), false);
});

Deno.test("keys of small or mixed order, and non-canonical keys, are refused", () => {
  const orderTwo = hex.decode(`ec${"ff".repeat(30)}7f`);
  const mixed = Point.BASE.add(Point.fromBytes(orderTwo)).toBytes();
  const unreduced = hex.decode(`f0${"ff".repeat(30)}7f`);
  for (const key of [orderTwo, mixed, unreduced]) {
    assert.equal(publicKeyOf(agentIdOf(key)), undefined);
  }
  assert.deepEqual(publicKeyOf(agentIdOf(Point.BASE.toBytes())), Point.BASE.toBytes());
});

Deno.test("a signature holds for one purpose, signer and payload, in one spelling", async () => {
  const [signer, other] = await Promise.all(
    [1, 2].map((byte) => signerFromSeed(new Uint8Array(32).fill(byte))),
  );
  const signed = await sign(signer, "command", { b: 1, a: 2 });
  assert.ok(await verify(signer.id, "command", { ...signed, payload: { a: 2, b: 1 } }));
  assert.ok(!await verify(signer.id, "pact", signed));
  assert.ok(!await verify(other.id, "command", signed));
  assert.ok(!await verify(signer.id, "command", { ...signed, payload: { a: 2, b: 2 } }));
  assert.ok(!Signature.safeParse(`${signed.signature.slice(0, 85)}B==`).success);
});

Deno.test("the signed bytes are DSSE's, with lengths in bytes", () => {
  assert.deepEqual(
    signedBytes("receipt", utf8('"é"')),
    utf8('DSSEv1 28 application/vnd.in-toto+json 4 "é"'),
  );
});

Deno.test("a salted file gives back its content, and a bare one nothing", () => {
  assert.deepEqual(unsalted(salted(new Uint8Array(16), utf8("yes"))), utf8("yes"));
  assert.equal(unsalted(utf8("yes")), undefined);
});
