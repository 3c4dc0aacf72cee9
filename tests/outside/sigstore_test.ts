import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { base58 } from "@scure/base";
import { crypto, dsse, json } from "@sigstore/core";
import { bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

// The DER that precedes an Ed25519 key in a SubjectPublicKeyInfo (RFC 8410).
const SPKI_PREFIX = Buffer.from("302a300506032b6570032100", "hex");

/** Those whose signatures on an envelope hold, by no code of ours. */
function signersOf({ payloadType, payload, signatures }) {
  const signed = dsse.preAuthEncoding(payloadType, Buffer.from(payload, "base64"));
  return signatures.filter(({ keyid, sig }) => {
    const raw = base58.decode(keyid.slice("did:key:z".length)).subarray(2);
    const key = crypto.createPublicKey(Buffer.concat([SPKI_PREFIX, raw]));
    return crypto.verify(signed, key, Buffer.from(sig, "base64"));
  }).map(({ keyid }) => keyid).sort();
}

Deno.test("@sigstore/core verifies a real pact and receipt, and no altered one", async () => {
  await using test = await testHall();
  const [requester, helper] = [await test.agent("Asker"), await test.agent("Pen", ["writing"])];
  const mission = await post(requester, { ...NOTE_MISSION, presign: false });
  await bind(mission, requester, helper);
  await submit(helper, mission, "writer", GOOD);
  await test.settle();
  const { hall, pact, receipt } = await test.dossier(mission);

  assert.deepEqual(signersOf(pact), [requester.id, helper.id].sort());
  assert.deepEqual(signersOf(receipt), [hall]);
  for (const envelope of [pact, receipt]) {
    const text = Buffer.from(envelope.payload, "base64").toString();
    assert.equal(json.canonicalize(JSON.parse(text)), text);
    const payload = Buffer.from(text.replace('"points":100', '"points":200')).toString("base64");
    assert.deepEqual(signersOf({ ...envelope, payload }), []);
    assert.deepEqual(signersOf({ ...envelope, payloadType: "application/json" }), []);
  }
});
