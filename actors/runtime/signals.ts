import type { Store } from "./store.ts";

const MOST_TOPICS = 500;
const MOST_MARKED = 20_000;
const PULSE_LIFE_MS = 60_000;

/** What an instance has announced since its pulse before. `topics` is absent if they were many. */
interface Pulse {
  readonly count: number;
  readonly topics?: readonly string[];
}

interface Listener extends Disposable {
  /** True once a topic has been announced since the last call. False on the timeout or `signal`. */
  changed(timeoutMs: number, signal?: AbortSignal): Promise<boolean>;
  /** Whether the last call ended on hints from this instance alone, whose memory has the news. */
  readonly heardOnlyHere: boolean;
}

/**
 * Hints that something changed, for those who wait. A hint carries no state, and a lost one costs
 * only time: whoever listens also reads KV now and then.
 */
export class Signals {
  readonly #listeners = new Map<string, Set<(isForeign: boolean) => void>>();
  readonly #instance = crypto.randomUUID();
  #unsent = new Set<string>();
  #sent = 0;
  #hasNews = false;
  #heard = new Map<string, number>();
  #mark = 0;
  /** The mark at which each topic was last heard. Any other may have been at `#allHeardAt`. */
  readonly #heardAt = new Map<string, number>();
  #allHeardAt = 0;

  constructor(private readonly store: Store) {}

  /** This moment, for `isQuietSince`. */
  get mark(): number {
    return this.#mark;
  }

  /** True only if none of `topics` has been heard since `mark` was taken. */
  isQuietSince(mark: number, topics: readonly string[]): boolean {
    return topics.every((topic) => (this.#heardAt.get(topic) ?? this.#allHeardAt) <= mark);
  }

  /** Listen first, then read, so that nothing falls in between. */
  listen(topics: readonly string[]): Listener {
    let [announced, isForeign, heardOnlyHere] = [false, false, false];
    let wake: (() => void) | undefined;
    const hear = (fromAfar: boolean): void => {
      announced = true;
      isForeign ||= fromAfar;
      wake?.();
    };
    for (const topic of topics) {
      this.#listeners.set(topic, (this.#listeners.get(topic) ?? new Set()).add(hear));
    }
    return {
      changed: async (timeoutMs, signal) => {
        if (!announced && !signal?.aborted) {
          const woken = Promise.withResolvers<void>();
          const timeout = setTimeout(wake = woken.resolve, timeoutMs);
          signal?.addEventListener("abort", wake);
          await woken.promise;
          signal?.removeEventListener("abort", wake);
          clearTimeout(timeout);
        }
        const heard = announced;
        heardOnlyHere = heard && !isForeign;
        announced = isForeign = false;
        return heard;
      },
      get heardOnlyHere(): boolean {
        return heardOnlyHere;
      },
      [Symbol.dispose]: () => {
        for (const topic of topics) {
          const listeners = this.#listeners.get(topic);
          if (listeners?.delete(hear) && listeners.size === 0) this.#listeners.delete(topic);
        }
      },
    };
  }

  announce(topics: Iterable<string>): void {
    for (const topic of topics) {
      this.#hasNews = true;
      if (this.#unsent.size <= MOST_TOPICS) this.#unsent.add(topic);
      this.#wake(topic, false);
    }
  }

  /** Whether anything was announced, here or by another instance, since this was last asked. */
  takeNews(): boolean {
    const hasNews = this.#hasNews;
    this.#hasNews = false;
    return hasNews;
  }

  /** Wakes this instance's listeners, and tells no other. */
  hear(topics: Iterable<string>): void {
    for (const topic of topics) this.#wake(topic);
  }

  wakeAll(): void {
    this.#forgetMarks();
    for (const topic of this.#listeners.keys()) this.#wake(topic);
  }

  /**
   * Trades hints with the other instances, through one key each. KV's own `watch` takes ten keys,
   * and misses the writes of another process on the same file.
   */
  async exchange(): Promise<void> {
    if (this.#unsent.size > 0) {
      const topics = this.#unsent.size > MOST_TOPICS ? undefined : [...this.#unsent];
      this.#unsent = new Set();
      const value: Pulse = { count: ++this.#sent, topics };
      const key = ["pulse", this.#instance];
      await this.store.commit({ writes: [{ key, value, expireInMs: PULSE_LIFE_MS }] });
    }
    const heard = new Map<string, number>();
    for await (const { key, value } of this.store.list<Pulse>({ prefix: ["pulse"] })) {
      const instance = key[1] as string;
      const missed = value.count - (this.#heard.get(instance) ?? 0);
      heard.set(instance, value.count);
      if (instance === this.#instance || missed === 0) continue;
      this.#hasNews = true;
      if (missed > 1 || !value.topics) this.wakeAll();
      else for (const topic of value.topics) this.#wake(topic);
    }
    this.#heard = heard;
  }

  #forgetMarks(): void {
    this.#heardAt.clear();
    this.#allHeardAt = ++this.#mark;
  }

  #wake(topic: string, isForeign = true): void {
    if (this.#heardAt.size === MOST_MARKED) this.#forgetMarks();
    this.#heardAt.set(topic, ++this.#mark);
    for (const hear of this.#listeners.get(topic) ?? []) hear(isForeign);
  }
}
