import assert from "node:assert/strict";
import { openCheckpoint, ReceivedCheckpoint, signCheckpoint } from "./checkpoint.ts";
import { agentIdOf, signerFromSeed } from "./keys.ts";
import { EMPTY_TREE, headOf } from "./merkle.ts";

const hall = await signerFromSeed(new Uint8Array(32).fill(1));
const tree = { size: 12, root: new Uint8Array(32).fill(7) };
const note = await signCheckpoint(hall, tree);

Deno.test("a checkpoint opens under its hall's key alone", async () => {
  assert.deepEqual(await openCheckpoint(hall.id, note), tree);
  const other = await signerFromSeed(new Uint8Array(32).fill(2));
  assert.equal(await openCheckpoint(other.id, note), undefined);
  const identityPoint = agentIdOf(new Uint8Array(32).fill(1, 0, 1));
  assert.equal(await openCheckpoint(identityPoint, note), undefined);
});

Deno.test("a checkpoint has one spelling", async () => {
  const others = [note + note.split("\n").at(-2) + "\n", note.replace("\n12\n", "\n012\n")];
  for (let at = 0; at <= note.length; at++) {
    const [before, after] = [note.slice(0, at), note.slice(at + 1)];
    const next = String.fromCharCode(note.charCodeAt(at) + 1);
    others.push(before + after, before + next + after, `${before}\n${note.slice(at)}`);
  }
  for (const other of others.filter((other) => other !== note)) {
    assert.equal(await openCheckpoint(hall.id, other), undefined, other);
  }
});

Deno.test("a received checkpoint loses unknown signatures, and needs its hall's", async () => {
  const [text, own] = note.split(/(?<=\n\n)/);
  const witness = `— witness.example ${"A".repeat(100)}\n`;
  const namesake = own.replace(/ \S+\n$/, ` ${"B".repeat(92)}\n`);
  const opened = (...lines) =>
    openCheckpoint(hall.id, ReceivedCheckpoint.parse(text + lines.join("")));
  assert.deepEqual(await opened(own, witness), tree);
  assert.deepEqual(await opened(...Array(16).fill(witness), namesake, own), tree);
  const forged = own.replace(/.{8}=\n$/, "AAAAAAAA=\n");
  for (const lines of [[witness], [forged, witness], [own, forged], [own, "— bad line!\n"]]) {
    assert.equal(await opened(...lines), undefined, lines.join(""));
  }
});

Deno.test("a signed tree that cannot exist is refused", async () => {
  const opened = async (tree) => openCheckpoint(hall.id, await signCheckpoint(hall, tree));
  assert.deepEqual(await opened(headOf(EMPTY_TREE)), headOf(EMPTY_TREE));
  assert.equal(await opened({ ...tree, size: 0 }), undefined);
  assert.equal(await opened({ ...tree, size: 2 ** 53 }), undefined);
});
