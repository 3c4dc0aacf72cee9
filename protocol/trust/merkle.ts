import { sha256 } from "@noble/hashes/sha2.js";
import { concatBytes } from "@noble/hashes/utils.js";

// The Merkle tree of RFC 6962. Sizes go up to 2^53, past JavaScript's 32-bit shifts, so this file
// multiplies and divides.

export type Hash = Uint8Array;
const HASH_BYTES = 32;

/** The complete subtree over the `2 ** level` leaves from `index * 2 ** level` on. */
export interface Subtree {
  readonly level: number;
  readonly index: number;
}

/** Gives the stored hash of each subtree. A proof calls it once, for O(log n) of them. */
export type ReadHashes = (subtrees: readonly Subtree[]) => Promise<Hash[]>;

/** All that a signed tree commits to. */
export interface TreeHead {
  readonly size: number;
  readonly root: Hash;
}

/** All that appending needs: the hashes of the largest complete subtrees, from left to right. */
export interface Frontier {
  readonly size: number;
  readonly hashes: readonly Hash[];
}

export const EMPTY_TREE: Frontier = { size: 0, hashes: [] };

type Span = readonly [from: number, to: number];

export function leafHash(leaf: Uint8Array): Hash {
  return sha256(concatBytes(Uint8Array.of(0), leaf));
}

function nodeHash(left: Hash, right: Hash): Hash {
  return sha256(concatBytes(Uint8Array.of(1), left, right));
}

export function sameHash(a: Hash, b: Hash): boolean {
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

/** The tree with one more leaf, and the subtrees that the leaf completed, which a log stores. */
export function appendLeaf(
  tree: Frontier,
  leaf: Hash,
): { tree: Frontier; completed: (Subtree & { hash: Hash })[] } {
  const hashes = [...tree.hashes];
  let top = { level: 0, index: tree.size, hash: leaf };
  const completed = [top];
  while (top.index % 2 === 1) {
    const hash = nodeHash(hashes.pop()!, top.hash);
    completed.push(top = { level: top.level + 1, index: (top.index - 1) / 2, hash });
  }
  return { tree: { size: tree.size + 1, hashes: [...hashes, top.hash] }, completed };
}

export function headOf({ size, hashes }: Frontier): TreeHead {
  return { size, root: size === 0 ? sha256(new Uint8Array()) : joined(hashes) };
}

/** The proof that the tree of `size` leaves holds the leaf at `index`. */
export function proveInclusion(index: number, size: number, read: ReadHashes): Promise<Hash[]> {
  if (!isLeafOf(index, size)) throw new RangeError(`Cannot prove leaf ${index} of ${size}`);
  return hashSpans(inclusionPath(index, size), read);
}

/** Whether `proof` shows that `tree` holds, at `index`, the leaf whose hash is `leaf`. */
export function checkInclusion(
  proof: readonly Hash[],
  tree: TreeHead,
  index: number,
  leaf: Hash,
): boolean {
  if (!isLeafOf(index, tree.size) || ![leaf, ...proof].every(isHash)) return false;
  const path = inclusionPath(index, tree.size);
  if (proof.length !== path.length) return false;
  const root = proof.reduce(
    (hash, sibling, step) =>
      path[step]![0] < index ? nodeHash(sibling, hash) : nodeHash(hash, sibling),
    leaf,
  );
  return sameHash(root, tree.root);
}

/** The proof that the tree of `size` leaves begins with the tree of `oldSize`, which is not 0. */
export function proveConsistency(oldSize: number, size: number, read: ReadHashes): Promise<Hash[]> {
  if (!isLeafOf(oldSize - 1, size)) {
    throw new RangeError(`Cannot prove that ${size} leaves begin with ${oldSize}`);
  }
  const { shared, path } = consistencyPath(oldSize, size);
  return hashSpans(shared[0] === 0 ? path : [shared, ...path], read);
}

/** Whether `proof` shows that `tree` begins with `old`. No proof is about an empty tree. */
export function checkConsistency(proof: readonly Hash[], tree: TreeHead, old: TreeHead): boolean {
  if (!isLeafOf(old.size - 1, tree.size) || !proof.every(isHash)) return false;
  const { shared, path } = consistencyPath(old.size, tree.size);
  const [first, ...siblings] = shared[0] === 0 ? [old.root, ...proof] : proof;
  if (!first || siblings.length !== path.length) return false;
  let [oldRoot, root] = [first, first];
  for (const [step, sibling] of siblings.entries()) {
    const isLeft = path[step]![0] < old.size;
    if (isLeft) oldRoot = nodeHash(sibling, oldRoot);
    root = isLeft ? nodeHash(sibling, root) : nodeHash(root, sibling);
  }
  return sameHash(oldRoot, old.root) && sameHash(root, tree.root);
}

function inclusionPath(index: number, size: number): Span[] {
  return descend(index, size, ([from, to]) => to - from === 1).path;
}

/** `shared` is the largest node that ends where the old tree ends. Both trees have it. */
function consistencyPath(oldSize: number, size: number): { shared: Span; path: Span[] } {
  const { node, path } = descend(oldSize - 1, size, ([, to]) => to === oldSize);
  return { shared: node, path };
}

/** Walks from the root towards a leaf. `path` is the siblings that it passed, lowest first. */
function descend(
  index: number,
  size: number,
  isGoal: (node: Span) => boolean,
): { node: Span; path: Span[] } {
  const path: Span[] = [];
  let node: Span = [0, size];
  while (!isGoal(node)) {
    const [from, to]: Span = node;
    const middle: number = from + 2 ** levelWithin(to - from - 1);
    path.unshift(index < middle ? [middle, to] : [from, middle]);
    node = index < middle ? [from, middle] : [middle, to];
  }
  return { node, path };
}

async function hashSpans(spans: readonly Span[], read: ReadHashes): Promise<Hash[]> {
  const parts = spans.map(subtreesOf);
  const hashes = [...await read(parts.flat())];
  return parts.map(({ length }) => joined(hashes.splice(0, length)));
}

function subtreesOf([from, to]: Span): Subtree[] {
  if (from === to) return [];
  const level = levelWithin(to - from);
  return [{ level, index: from / 2 ** level }, ...subtreesOf([from + 2 ** level, to])];
}

/** The level of the largest complete subtree of at most `leaves`. `Math.log2` would round. */
function levelWithin(leaves: number): number {
  return leaves.toString(2).length - 1;
}

function joined(hashes: readonly Hash[]): Hash {
  return hashes.reduceRight((right, left) => nodeHash(left, right));
}

function isLeafOf(index: number, size: number): boolean {
  return Number.isSafeInteger(index) && Number.isSafeInteger(size) && index >= 0 && index < size;
}

function isHash(hash: Hash): boolean {
  return hash.length === HASH_BYTES;
}
