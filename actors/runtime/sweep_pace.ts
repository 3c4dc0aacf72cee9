/** How long after the last news an instance counts as idle. */
const QUIET_MS = 10_000;

/** When to look at the store: at every tick while there is news, and seldom once there is none. */
export class SweepPace {
  #newsAt: number;
  #sweptAt = -Infinity;

  constructor(
    private readonly idleMs: number,
    private readonly now: () => number = () => performance.now(),
  ) {
    this.#newsAt = now();
  }

  /** Whether to sweep at this tick. `hasNews` if a mission has changed, here or elsewhere. */
  isDue(hasNews: boolean): boolean {
    const now = this.now();
    if (hasNews) this.#newsAt = now;
    if (now - this.#newsAt >= QUIET_MS && now - this.#sweptAt < this.idleMs) return false;
    this.#sweptAt = now;
    return true;
  }
}
