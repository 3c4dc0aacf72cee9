import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { base64, hex } from "@scure/base";
import { vectorTest } from "../../tests/support/vectors.ts";
import {
  appendLeaf,
  checkConsistency,
  checkInclusion,
  EMPTY_TREE,
  headOf,
  leafHash,
  proveConsistency,
  proveInclusion,
} from "./merkle.ts";

function grow(leaves) {
  const stored = new Map();
  const heads = [headOf(EMPTY_TREE)];
  let tree = EMPTY_TREE;
  for (const leaf of leaves) {
    const next = appendLeaf(tree, leaf);
    for (const { level, index, hash } of next.completed) stored.set(`${level} ${index}`, hash);
    heads.push(headOf(tree = next.tree));
  }
  const read = (subtrees) =>
    Promise.resolve(subtrees.map(({ level, index }) => stored.get(`${level} ${index}`)));
  return { heads, read };
}

const LEAVES = Array.from({ length: 34 }, (_, at) => leafHash(Uint8Array.of(at)));
const { heads, read } = grow(LEAVES);
const OTHER = leafHash(Uint8Array.of(255));

function* spoiled(proof) {
  yield [...proof, OTHER];
  yield [OTHER, ...proof];
  for (const at of proof.keys()) yield* [proof.with(at, OTHER), proof.toSpliced(at, 1)];
}

Deno.test("each root is the one that RFC 6962 defines", () => {
  const rootOf = (leaves) => {
    if (leaves.length === 1) return leaves[0];
    let split = 1;
    while (split * 2 < leaves.length) split *= 2;
    return createHash("sha256").update(Uint8Array.of(1))
      .update(rootOf(leaves.slice(0, split))).update(rootOf(leaves.slice(split))).digest();
  };
  for (const { size, root } of heads.slice(1)) {
    assert.equal(hex.encode(root), hex.encode(rootOf(LEAVES.slice(0, size))));
  }
});

Deno.test("every leaf of every small tree is proved, at its own position alone", async () => {
  for (const tree of heads) {
    for (const [index, leaf] of LEAVES.slice(0, tree.size).entries()) {
      const proof = await proveInclusion(index, tree.size, read);
      for (let at = -1; at <= tree.size; at++) {
        assert.equal(checkInclusion(proof, tree, at, leaf), at === index);
      }
      assert.ok(!checkInclusion(proof, tree, index, OTHER));
      for (const bad of spoiled(proof)) assert.ok(!checkInclusion(bad, tree, index, leaf));
    }
  }
});

Deno.test("every small tree is proved to begin with each smaller one, and no other", async () => {
  for (const tree of heads) {
    for (const old of heads.slice(1, tree.size + 1)) {
      const proof = await proveConsistency(old.size, tree.size, read);
      for (const head of heads) assert.equal(checkConsistency(proof, tree, head), head === old);
      assert.ok(!checkConsistency(proof, tree, { ...old, root: OTHER }));
      assert.ok(!checkConsistency(proof, { ...tree, root: OTHER }, old));
      for (const bad of spoiled(proof)) assert.ok(!checkConsistency(bad, tree, old));
    }
  }
});

Deno.test("a proof in the largest tree reads few subtrees, all within it", async () => {
  const size = Number.MAX_SAFE_INTEGER;
  const counting = (subtrees) => {
    assert.ok(subtrees.length <= 2 * 53);
    for (const { level, index } of subtrees) {
      assert.ok(Number.isInteger(index) && (index + 1) * 2 ** level <= size);
    }
    return Promise.resolve(subtrees.map(() => OTHER));
  };
  assert.equal((await proveInclusion(2 ** 40 + 1, size, counting)).length, 53);
  assert.equal((await proveConsistency(2 ** 40 + 1, size, counting)).length, 54);
  assert.throws(() => proveInclusion(3, 3, read), RangeError);
  assert.throws(() => proveConsistency(0, 3, read), RangeError);
});

const SET = "merkle-rfc6962";
const load = (folder, name) => JSON.parse(Deno.readTextFileSync(new URL(name, folder)));
const bytes = (text) => base64.decode(text ?? "");

vectorTest(SET, "roots and stored subtrees", async (folder) => {
  const { leafInputs, nodeHashesByLevel, rootHashesBySize } = load(folder, "tree.json");
  const { heads, read } = grow(leafInputs.map((input) => leafHash(hex.decode(input))));
  assert.deepEqual(heads.map(({ root }) => hex.encode(root)), rootHashesBySize);
  for (const [level, hashes] of nodeHashesByLevel.entries()) {
    const stored = await read(hashes.map((_, index) => ({ level, index })));
    assert.deepEqual(stored.map(hex.encode), hashes);
  }
});

vectorTest(SET, "inclusion", (folder) => {
  const cases = load(folder, "inclusion.json");
  assert.ok(cases.length > 0);
  for (const { file, proof, treeSize, root, leafIdx, leafHash, wantErr } of cases) {
    const tree = { size: treeSize, root: bytes(root) };
    const holds = checkInclusion((proof ?? []).map(bytes), tree, leafIdx, bytes(leafHash));
    assert.equal(holds, !wantErr, file);
  }
});

vectorTest(SET, "consistency", (folder) => {
  const cases = load(folder, "consistency.json");
  assert.ok(cases.length > 0);
  for (const { file, proof, size1, size2, root1, root2, wantErr } of cases) {
    const [old, tree] = [{ size: size1, root: bytes(root1) }, { size: size2, root: bytes(root2) }];
    assert.equal(checkConsistency((proof ?? []).map(bytes), tree, old), !wantErr, file);
  }
});
