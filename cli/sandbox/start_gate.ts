import { Buffer } from "node:buffer";

const KEPT_BYTES = 4096;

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
    this.#before = seen.subarray(0, this.opened ? at : undefined).subarray(-KEPT_BYTES);
    return seen.subarray(this.opened ? at + this.#signal.length : seen.length);
  }
}
