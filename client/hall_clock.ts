import { isRefusal } from "../protocol/errors.ts";
import type { Hall } from "../protocol/manifest/hall.ts";

/** A smaller step of this machine's clock does no harm. */
const JUMP_MS = 2000;

/** The hall's time, as this machine can tell it. */
export class HallClock {
  #skewMs: number;
  #last = reading();
  #measuring: Promise<void> | undefined;
  #isInDoubt = false;

  constructor(private readonly hall: Hall, hallNow: number) {
    this.#skewMs = hallNow - this.#last.system;
  }

  /**
   * A jump of this machine's clock is left out. It may have been a correction, or a sleep in which
   * the hall's time went on, and only `measure` can tell.
   */
  now(): number {
    const [last, next] = [this.#last, this.#last = reading()];
    const stepMs = Math.round(next.system - last.system - (next.monotonic - last.monotonic));
    if (Math.abs(stepMs) > JUMP_MS) {
      this.#skewMs -= stepMs;
      this.#isInDoubt = true;
    }
    return next.system + this.#skewMs;
  }

  /** Asks the hall for its time. */
  measure(): Promise<void> {
    return this.#measuring ??= this.hall.query("hall.get", {}).then(({ now }) => {
      this.#last = reading();
      this.#skewMs = now - this.#last.system;
      this.#isInDoubt = false;
    }).finally(() => this.#measuring = undefined);
  }

  /** Measures, if this machine's clock has jumped since the last time. */
  async confirm(): Promise<void> {
    this.now();
    if (this.#isInDoubt) await this.measure();
  }

  /** Makes a request that carries the time. If the hall refuses the date, it measures and tries again. */
  async dated<T>(request: () => Promise<T>): Promise<T> {
    await this.confirm();
    try {
      return await request();
    } catch (error) {
      if (!isMisdated(error)) throw error;
      await this.measure();
      return await request();
    }
  }
}

/** Whether the hall refused something signed, a pass included, for its date. */
export function isMisdated(error: unknown): boolean {
  return isRefusal(error, "invalid_input") && error.where === "at";
}

function reading(): { system: number; monotonic: number } {
  return { system: Date.now(), monotonic: performance.now() };
}
