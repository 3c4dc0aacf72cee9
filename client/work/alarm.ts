import { LIMITS } from "../../protocol/limits.ts";

/** The earliest time at which a helper has to look again though the hall has no news for it. */
export class Alarm {
  #at = Infinity;

  constructor(private readonly clock: { now(): number }) {}

  /** Whether `time` is still to come. If it is, the next wait ends by then. */
  isAhead(time: number): boolean {
    if (time <= this.clock.now()) return false;
    this.#at = Math.min(this.#at, time);
    return true;
  }

  /** How long the next wait may last. It clears the alarm, which each round sets anew. */
  takeTimeoutMs(): number {
    const leftMs = Math.ceil(this.#at - this.clock.now());
    this.#at = Infinity;
    return Math.max(0, Math.min(leftMs, LIMITS.longestPollMs));
  }
}
