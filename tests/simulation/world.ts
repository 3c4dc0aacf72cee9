import { createHash, KeyObject, sign, verify } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { START } from "../support/story.ts";
import { Dice } from "./dice.ts";

const MOST_STEPS = 200_000;

/** A failure that the simulator brought about. The hall may report these, and no others. */
export class Injected extends Error {}

/**
 * Time, chance and the order of events. Whatever waits, waits in `sleep`. One sleeper is woken at a
 * time, and the next only when all that followed has come to rest, so a seed decides everything.
 */
export class World {
  now = START;
  /** How far the date of the hall's machine has moved for good. */
  dateAheadMs = 0;
  /** While it is set, nothing fails. */
  calm = true;
  trace = [];
  #sleepers = [];
  #outside;
  #failure;

  constructor(seed, reach) {
    this.dice = new Dice(seed);
    this.reach = reach;
  }

  log(line) {
    this.trace.push(`${this.now - START} ${line}`);
  }

  /** Whether the fault `name` strikes now. */
  strikes(name, share) {
    if (this.calm || !this.dice.chance(share)) return false;
    this.reach.note(name);
    this.log(name);
    return true;
  }

  sleep(ms) {
    const at = this.now + ms;
    const place = this.#sleepers.findLastIndex((other) => other.at <= at) + 1;
    return new Promise((wake) => this.#sleepers.splice(place, 0, { at, wake }));
  }

  /** A delay that is mostly short, and sometimes long enough for much else to overtake. */
  lag() {
    const boundMs = this.calm ? 1 : this.dice.weighted([[900, 10], [95, 150], [5, 3000]]);
    return this.sleep(this.dice.below(boundMs));
  }

  /** Stops the world until real work, whose length no seed decides, is done. */
  outside(work) {
    return this.#outside = work;
  }

  /** Runs `task` beside the rest. Its failure is the run's. */
  spawn(task) {
    task.catch((error) => this.fail(error));
  }

  fail(error) {
    this.#failure ??= { error };
  }

  /** Runs `main` to its end. No other work may use this isolate meanwhile. */
  async run(main) {
    using _globals = this.#takeOverGlobals();
    let isDone = false;
    this.spawn(main().then(() => isDone = true));
    for (let steps = 0;; steps++) {
      do {
        const work = this.#outside;
        this.#outside = undefined;
        await work?.catch(() => {});
        await setImmediate();
      } while (this.#outside);
      if (this.#failure) throw this.#failure.error;
      if (isDone) return;
      const next = this.#sleepers.shift();
      if (!next) throw new Error("a call was never answered");
      if (steps === MOST_STEPS) throw new Error("the hall never came to rest");
      this.now = next.at;
      next.wake();
    }
  }

  // WebCrypto answers from other threads, in any order, so the same sums are done here in place.
  #takeOverGlobals() {
    const { dice } = this;
    const stack = new DisposableStack();
    const replace = (object, name, value) => {
      const own = Object.getOwnPropertyDescriptor(object, name);
      Object.defineProperty(object, name, { value, configurable: true });
      stack.defer(() => own ? Object.defineProperty(object, name, own) : delete object[name]);
    };
    const keys = new Map();
    const nodeKey = (key) => keys.get(key) ?? keys.set(key, KeyObject.from(key)).get(key);
    const fill = (bytes) => (bytes.set(bytes.map(() => dice.below(256))), bytes);
    const timeouts = new Set();
    let lastTimeout = 0;
    replace(globalThis, "setTimeout", (call, ms = 0) => {
      const id = ++lastTimeout;
      timeouts.add(id);
      this.spawn(this.sleep(Math.ceil(ms)).then(() => void (timeouts.delete(id) && call())));
      return id;
    });
    replace(globalThis, "clearTimeout", (id) => timeouts.delete(id));
    replace(Date, "now", () => this.now);
    replace(performance, "now", () => this.now - START);
    replace(Math, "random", () => dice.fraction());
    replace(crypto, "getRandomValues", fill);
    replace(
      crypto,
      "randomUUID",
      () => fill(new Uint8Array(16)).toHex().replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-"),
    );
    replace(crypto.subtle, "sign", async (_, key, message) => {
      await this.sleep(dice.below(3));
      return sign(null, message, nodeKey(key));
    });
    replace(
      crypto.subtle,
      "verify",
      (_, key, signature, message) =>
        Promise.resolve(verify(null, message, nodeKey(key), signature)),
    );
    replace(
      crypto.subtle,
      "digest",
      (_, bytes) => Promise.resolve(createHash("sha256").update(bytes).digest()),
    );
    return stack;
  }
}
