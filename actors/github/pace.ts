const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;

/** What GitHub allows in an hour without credentials. It stands until a reply says otherwise. */
const LEAST_ALLOWANCE = 60;
/** GitHub refuses at 900 a minute. */
const REQUESTS_A_MINUTE = 600;
/** The requests of one look at a pull request whose lists each fit on a page. */
const LOOK_REQUESTS = 6;
const LEAST_PAUSE_MS = 30_000;
/** A subject that waits asks every minute, so one that is quiet for this long has gone. */
const FORGET_MS = 5 * MINUTE_MS;

/** When the hall may ask GitHub anything, and when it may ask the same thing again. */
export class Pace {
  #allowance = LEAST_ALLOWANCE;
  #restUntil = 0;
  /** Refusals for the rate since the last good reply, the hourly allowance's aside. */
  #refusals = 0;
  #minute = { since: 0, requests: 0 };
  readonly #waiting = new Map<string, { askedAt: number; lookedAt: number }>();

  constructor(private readonly now: () => number) {}

  /** Nothing is sent before this time. */
  get restUntil(): number {
    return this.#restUntil;
  }

  /** GitHub's limits last an hour, so a longer rest is a wrong clock or a wrong header. */
  rest(until: number): void {
    this.#restUntil = Math.max(this.#restUntil, Math.min(until, this.now() + HOUR_MS));
  }

  /** Counts a request, if one may be sent now. */
  takeRequest(): boolean {
    const now = this.now();
    if (now < this.#restUntil) return false;
    if (now >= this.#minute.since + MINUTE_MS) this.#minute = { since: now, requests: 0 };
    return ++this.#minute.requests <= REQUESTS_A_MINUTE;
  }

  /**
   * Counts a look at `subject`, if it is its turn. The first is at once. Later ones are spaced so
   * that all waiting subjects together use half the allowance, which leaves room for new ones.
   */
  takeLook(subject: string): boolean {
    const now = this.now();
    const lookedAt = this.#waiting.get(subject)?.lookedAt ?? -Infinity;
    // Taken out and put back, so that the map stays in the order of asking.
    this.#waiting.delete(subject);
    for (const [other, { askedAt }] of this.#waiting) {
      if (askedAt + FORGET_MS > now) break;
      this.#waiting.delete(other);
    }
    const shareMs = (this.#waiting.size + 1) * LOOK_REQUESTS * HOUR_MS / (this.#allowance / 2);
    const isTurn = now >= Math.max(this.#restUntil, lookedAt + Math.max(LEAST_PAUSE_MS, shareMs));
    this.#waiting.set(subject, { askedAt: now, lookedAt: isTurn ? now : lookedAt });
    return isTurn;
  }

  /** Says that `subject` needs no more looks. */
  forget(subject: string): void {
    this.#waiting.delete(subject);
  }

  /** Learns from a reply's headers. `limited` is whether it was refused for the rate. */
  heed(headers: Headers, limited: boolean): void {
    const number = (name: string): number | undefined =>
      /^\d{1,12}$/.test(headers.get(name) ?? "") ? Number(headers.get(name)) : undefined;
    this.#allowance = number("x-ratelimit-limit") || this.#allowance;
    const now = this.now();
    // Requests that were under way together are refused together, and count as one.
    const wasResting = now < this.#restUntil;
    const retryAfter = number("retry-after");
    const resetAt = (number("x-ratelimit-reset") ?? 0) * 1000;
    const spent = number("x-ratelimit-remaining") === 0 && resetAt > now;
    if (spent) this.rest(resetAt);
    if (retryAfter) this.rest(now + retryAfter * 1000);
    if (wasResting || spent) return;
    this.#refusals = limited ? this.#refusals + 1 : 0;
    // GitHub may ban whoever keeps meeting a secondary limit, so each rest is twice the last.
    const firstMs = retryAfter ? retryAfter * 1000 : MINUTE_MS;
    if (limited) this.rest(now + firstMs * 2 ** (this.#refusals - 1));
  }
}
