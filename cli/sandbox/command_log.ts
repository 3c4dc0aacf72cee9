import { createHash } from "node:crypto";
import { plainText } from "../output/plain_text.ts";

const TAIL_CHARACTERS = 4096;
/** More than the tail, because escapes and redrawn lines shrink away. */
const KEPT_CHARACTERS = 16 * TAIL_CHARACTERS;

/** A program's output in constant memory: its digest, and its end. */
export class CommandLog {
  readonly #hash = createHash("sha256");
  readonly #decoder = new TextDecoder();
  #end = "";

  /** Takes the next bytes, and gives the text that they complete. */
  add(bytes: Uint8Array): string {
    this.#hash.update(bytes);
    const text = this.#decoder.decode(bytes, { stream: true });
    this.#end = (this.#end + text).slice(-KEPT_CHARACTERS);
    return text;
  }

  /** Call once, after the last `add`. */
  finish(): { logDigest: string; tail: string } {
    const tail = plainText(this.#end + this.#decoder.decode()).slice(-TAIL_CHARACTERS);
    return { logDigest: `sha256:${this.#hash.digest("hex")}`, tail: tail.toWellFormed() };
  }
}
