import assert from "node:assert/strict";
import { Point } from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";
import { base64, hex } from "@scure/base";
import { utf8 } from "../text/decode.ts";
import { digestOf } from "./digest.ts";
import { agentIdOf, publicKeyOf, signerFromSeed, verifyBytes } from "./keys.ts";
import { native } from "./native.ts";

const ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const numberOf = (bytes) => BigInt(`0x${hex.encode(bytes.toReversed())}`);
const bytesOf = (number) => hex.decode(number.toString(16).padStart(64, "0")).reverse();
const webKey = (raw) => crypto.subtle.importKey("raw", raw, "Ed25519", false, ["verify"]);

Deno.test("this runtime's own hashes and signatures are a browser's", async () => {
  assert.ok(native);
  const signer = await signerFromSeed(new Uint8Array(32).fill(9));
  const key = await webKey(publicKeyOf(signer.id));
  for (const size of [0, 1, 55, 56, 64, 1000]) {
    // A view into a larger buffer, whose other bytes must not count.
    const bytes = new Uint8Array(size + 8).map((_, index) => index).subarray(3, 3 + size);
    assert.equal(digestOf(bytes), `sha256:${hex.encode(sha256(bytes))}`);
    assert.ok(
      await crypto.subtle.verify("Ed25519", key, base64.decode(await signer.sign(bytes)), bytes),
    );
  }
});

Deno.test("a signature that only its key's holder could bend gets WebCrypto's verdict", async () => {
  const secret = 12345n;
  const publicKey = Point.BASE.multiply(secret).toBytes();
  const orderEight = Point.fromBytes(
    hex.decode("c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a"),
  );
  const message = utf8("pay me");
  const signature = (commitment, nonce, excess = 0n) => {
    const challenge = numberOf(sha512(concatBytes(commitment, publicKey, message))) % ORDER;
    return concatBytes(commitment, bytesOf((nonce + challenge * secret) % ORDER + excess));
  };
  const honest = Point.BASE.multiply(777n);
  const cases = {
    honest: [signature(honest.toBytes(), 777n), true],
    "R is the identity": [signature(Point.ZERO.toBytes(), 0n), true],
    "R is the identity, unreduced": [signature(hex.decode(`ee${"ff".repeat(30)}7f`), 0n), false],
    "R is the identity, signed": [signature(hex.decode(`01${"00".repeat(30)}80`), 0n), false],
    "R is of small order": [signature(orderEight.toBytes(), 0n), false],
    "R is of mixed order": [signature(honest.add(orderEight).toBytes(), 777n), false],
    "S is unreduced": [signature(honest.toBytes(), 777n, ORDER), false],
  };
  const key = await webKey(publicKey);
  for (const [name, [bytes, holds]] of Object.entries(cases)) {
    assert.equal(await crypto.subtle.verify("Ed25519", key, bytes, message), holds, name);
    assert.equal(
      await verifyBytes(agentIdOf(publicKey), message, base64.encode(bytes)),
      holds,
      name,
    );
  }
});
