import { keyText } from "./commits.ts";
import type { Projection } from "./projection.ts";
import type { Store } from "./store.ts";

const AT_ONCE = 32;
const MOST_QUEUED = 10_000;
const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 60_000;

export interface Timer {
  readonly key: Deno.KvKey;
  readonly at: number;
  readonly subject: string;
}

/** Does a timer's work and sees to it that its key is deleted. It must be safe to run twice. */
type TimerHandler = (timer: Timer) => Promise<void>;

/** A timer's entry. One that is due at once is an outbox entry. */
export function timer(at: number, kind: string, subject: string): Projection[number] {
  return { key: ["timer", at, kind, subject], value: true };
}

/**
 * Durable timers: an index in KV that any instance may sweep. A timer fires at least once. While
 * its key stays, because the work failed or must wait, it fires again after a growing pause.
 */
export class Timers {
  readonly #running = new Map<string, Promise<void>>();
  #tried = new Map<string, { tries: number; notBefore: number }>();
  // Each kind has its own bound and queue, so that slow checks never hold up deadlines.
  readonly #lanes = new Map<string, { running: number; queued: Map<string, Deno.KvKey> }>();
  /** Outbox entries that are dated in the future, where a sweep does not look. */
  readonly #early = new Map<string, Deno.KvKey>();
  #isSetBack = false;
  #stopped = false;

  constructor(
    private readonly store: Store,
    private readonly now: () => number,
    private readonly handlers: Readonly<Record<string, TimerHandler>>,
    private readonly report: (error: unknown, what: string) => void,
    /** The kinds that are due as soon as they are stored, whatever their date. */
    private readonly outbox: readonly string[] = [],
  ) {}

  /** Says that the clock has gone back, so that the next sweep looks at later dates too. */
  setBack(): void {
    this.#isSetBack = true;
    this.#tried.clear();
  }

  /** Starts what is due, as far as there is room, and says how many that were. */
  async sweep(): Promise<number> {
    const present = new Set<string>();
    let started = 0;
    for await (const key of this.#due()) {
      present.add(keyText(key));
      if (this.fire(key)) started++;
    }
    this.#tried = new Map([...this.#tried].filter(([name]) => present.has(name)));
    return started;
  }

  /** Whether a timer is due. One that is due before its date is remembered for the sweeps. */
  isDue(key: Deno.KvKey): boolean {
    const [, at, kind] = key as [string, number, string];
    if (at <= this.now()) return true;
    if (!this.outbox.includes(kind)) return false;
    this.#early.set(keyText(key), key);
    return true;
  }

  /** Starts one timer now if it is due, without waiting for a sweep to find it. */
  fire(key: Deno.KvKey): boolean {
    const [, at, kind, subject] = key as [string, number, string, string];
    const name = keyText(key);
    const { tries = 0, notBefore = 0 } = this.#tried.get(name) ?? {};
    if (!this.isDue(key)) return false;
    if (this.#stopped || this.#running.has(name) || notBefore > this.now()) return false;
    const lane = this.#lanes.get(kind) ?? { running: 0, queued: new Map<string, Deno.KvKey>() };
    this.#lanes.set(kind, lane);
    if (lane.running === AT_ONCE) {
      if (lane.queued.size < MOST_QUEUED) lane.queued.set(name, key);
      return false;
    }
    lane.running++;
    const work = this.#handle(kind, { key, at, subject })
      .catch((error) => this.report(error, `${kind} timer of ${subject}`))
      .finally(() => {
        const pauseMs = Math.min(FIRST_RETRY_MS * 2 ** tries, LONGEST_RETRY_MS);
        this.#tried.set(name, { tries: tries + 1, notBefore: this.now() + pauseMs });
        this.#running.delete(name);
        lane.running--;
        for (const [queued, next] of lane.queued) {
          lane.queued.delete(queued);
          if (this.fire(next)) break;
        }
      });
    this.#running.set(name, work);
    return true;
  }

  /** Sweeps and waits until nothing is left to start. */
  async settle(): Promise<void> {
    do await Promise.all(this.#running.values()); while (
      await this.sweep() > 0 || this.#running.size > 0
    );
  }

  /** How many timers are due, up to `most`, and for how long the oldest has been. */
  async overdue(most: number): Promise<{ count: number; lateMs: number }> {
    const now = this.now();
    const due = await this.store.page({ prefix: ["timer"], end: ["timer", now] }, { limit: most });
    return { count: due.length, lateMs: now - (due[0]?.key[1] as number | undefined ?? now) };
  }

  /** The subjects of all timers of one kind, due or not. */
  async *subjects(kind: string): AsyncIterable<string> {
    for await (const { key } of this.store.list({ prefix: ["timer"] })) {
      if (key[2] === kind) yield key[3] as string;
    }
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await Promise.all(this.#running.values());
  }

  async *#due(): AsyncIterable<Deno.KvKey> {
    const [wasSetBack, end] = [this.#isSetBack, ["timer", this.now() + 1]];
    for await (const { key } of this.store.list({ prefix: ["timer"], ...!wasSetBack && { end } })) {
      yield key;
    }
    if (wasSetBack) this.#isSetBack = false;
    for (const { key, value } of await this.store.getMany([...this.#early.values()])) {
      this.#early.delete(keyText(key));
      if (value) yield key;
    }
  }

  // A newer instance may set a kind that this one lacks. That must not end the sweep of the rest.
  async #handle(kind: string, due: Timer): Promise<void> {
    const handler = this.handlers[kind];
    if (!handler) throw new Error(`Cannot fire a timer of the unknown kind "${kind}"`);
    await handler(due);
  }
}
