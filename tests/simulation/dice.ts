import { createCipheriv, createHash } from "node:crypto";

const ZEROS = new Uint8Array(4096);

/** Randomness that follows from a seed: a cipher's key stream. */
export class Dice {
  #stream;
  #bytes = [];
  #used = 0;

  constructor(seed) {
    const key = createHash("sha256").update(String(seed)).digest();
    this.#stream = createCipheriv("aes-256-ctr", key, ZEROS.subarray(0, 16));
  }

  /** From 0 up to, but not with, 1. */
  fraction() {
    if (this.#used === this.#bytes.length) {
      [this.#bytes, this.#used] = [this.#stream.update(ZEROS), 0];
    }
    return this.#bytes.readUInt32BE((this.#used += 4) - 4) / 2 ** 32;
  }

  below(bound) {
    return Math.floor(this.fraction() * bound);
  }

  chance(share) {
    return this.fraction() < share;
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  /** One of `[weight, value]` pairs' values, or `undefined` if none has weight. */
  weighted(pairs) {
    let roll = this.fraction() * pairs.reduce((sum, [weight]) => sum + weight, 0);
    return pairs.find(([weight]) => (roll -= weight) < 0)?.[1];
  }
}
