import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";

const TAIL_CHARACTERS = 4096;
/** More than the tail, because escapes and redrawn lines shrink away. */
const KEPT_CHARACTERS = 16 * TAIL_CHARACTERS;

// Control sequences, then strings such as titles and links, then the short escapes.
const ESCAPES =
  // deno-lint-ignore no-control-regex
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\x1b[ -/]*[0-~]/g;
// deno-lint-ignore no-control-regex
const UNSEEN = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** What a terminal would be left showing: no escapes or controls, and a redrawn line only once. */
export function plainText(text: string): string {
  return text.replace(ESCAPES, "").split("\n")
    .map((line) => line.split("\r").findLast((drawn) => drawn !== "") ?? "")
    .join("\n").replace(UNSEEN, "");
}

/** A program's output in constant memory: its digest, and its end. */
export class Log {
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

/** Splits a stream at the first `signal`, however the stream is cut into chunks. */
export class StartGate {
  readonly #signal: Buffer;
  #before: Buffer = Buffer.alloc(0);
  opened = false;

  constructor(signal: string) {
    this.#signal = Buffer.from(signal);
    this.opened = signal === "";
  }

  /** The end of what came before the signal. */
  get before(): Uint8Array {
    return this.#before;
  }

  /** The part of `bytes` that follows the signal. */
  pass(bytes: Uint8Array): Uint8Array {
    if (this.opened) return bytes;
    const seen = Buffer.concat([this.#before, bytes]);
    const at = seen.indexOf(this.#signal);
    this.opened = at >= 0;
    this.#before = seen.subarray(0, this.opened ? at : undefined).subarray(-TAIL_CHARACTERS);
    return seen.subarray(this.opened ? at + this.#signal.length : seen.length);
  }
}
