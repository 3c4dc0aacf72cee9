import { formatDuration } from "../../protocol/text/duration.ts";
import type { Logger } from "./logger.ts";

/** A smaller step of the system's clock is an ordinary correction, and is followed at once. */
const JUMP_MS = 2000;
/** How long the system's clock must stay where it jumped to before it is believed. */
const HOLD_MS = 60_000;
/** A longer pause between two readings is taken for a process that stood still. */
const STALL_MS = 3000;
const PULSE_MS = 500;

export interface ClockSources {
  /** The date, which anything may set. */
  readonly system: () => number;
  /** Milliseconds that nothing sets, and that may stand during sleep. Absent, no jump is seen. */
  readonly monotonic?: () => number;
  /** A jump further ahead than this is never followed. */
  readonly mostAheadMs: number;
}

/**
 * The system's time, without its brief jumps. A date that is signed cannot be taken back, so after
 * a jump this clock counts on from where it was, and follows only once the jump has lasted.
 */
export class SteadyClock {
  /** When the process last went on after standing still, or time was skipped. */
  resumedAt = -Infinity;
  /** Hears of each jump that is followed, before any reading shows it. */
  onFollow: (from: number, to: number) => void = () => {};
  #last: { system: number; monotonic: number };
  /** How far the system's clock is ahead of this one. */
  #aheadMs = 0;
  #jumpedAt = 0;

  constructor(private readonly sources: ClockSources, private readonly logger: Logger) {
    this.#last = this.#read();
  }

  readonly now = (): number => {
    const { system, monotonic } = this.#read();
    const passedMs = monotonic - this.#last.monotonic;
    const stepMs = Math.round(system - this.#last.system - passedMs);
    this.#last = { system, monotonic };
    if (Math.abs(stepMs) > JUMP_MS) this.#noteJump(stepMs);
    const aheadMs = this.#aheadMs;
    const hasLasted = aheadMs !== 0 && monotonic - this.#jumpedAt >= HOLD_MS;
    if (hasLasted && aheadMs <= this.sources.mostAheadMs) {
      this.#log(`The hall now follows the system's clock, ${distance(aheadMs)}`);
      this.#aheadMs = 0;
      this.resumedAt = system;
      this.onFollow(system - aheadMs, system);
    }
    if (passedMs > STALL_MS) this.resumedAt = system - this.#aheadMs;
    return system - this.#aheadMs;
  };

  /** Keeps reading the clock, for up to `mostMs`, so that a long wait is not taken for a stall. */
  keepReading(mostMs: number): Disposable {
    const read = (leftMs: number): void => {
      this.now();
      if (leftMs > 0) timeout = setTimeout(() => read(leftMs - PULSE_MS), PULSE_MS);
    };
    let timeout = setTimeout(() => read(mostMs), PULSE_MS);
    return { [Symbol.dispose]: () => clearTimeout(timeout) };
  }

  /** How far `time` is from this clock or from the system's, whichever is nearer. */
  distanceTo(time: number): number {
    const now = this.now();
    return Math.min(Math.abs(time - now), Math.abs(time - now - this.#aheadMs));
  }

  #read(): { system: number; monotonic: number } {
    const system = this.sources.system();
    return { system, monotonic: this.sources.monotonic?.() ?? system };
  }

  #noteJump(stepMs: number): void {
    this.#aheadMs += stepMs;
    this.#jumpedAt = this.#last.monotonic;
    if (Math.abs(this.#aheadMs) <= JUMP_MS) this.#aheadMs = 0;
    const course = this.#aheadMs === 0
      ? "It agrees with the hall's time again"
      : this.#aheadMs > this.sources.mostAheadMs
      ? "The hall keeps its own time until the clock is put right, or the hall is restarted"
      : `The hall keeps its own time, unless this lasts ${formatDuration(HOLD_MS)}`;
    this.#log(`The system's clock jumped ${distance(stepMs)}. ${course}`);
  }

  #log(message: string): void {
    this.logger.log("error", "clock", message, { aheadMs: this.#aheadMs });
  }
}

function distance(ms: number): string {
  const rounded = Math.round(Math.abs(ms) / 1000) * 1000;
  return `${formatDuration(rounded, 2)} ${ms > 0 ? "ahead" : "back"}`;
}
