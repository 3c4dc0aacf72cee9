import { busy } from "./store.ts";

const MOST_WAITING = 256;
const MOST_AWAKE = 2000;
const MOST_BYTES = 64 * 2 ** 20;
const IDLE_MS = 60_000;
/** An actor in steady use keeps its state whatever it weighs: waking it each time would cost more. */
const IN_USE_MS = 1000;

interface Actor<State> {
  state: State | undefined;
  tail: Promise<unknown>;
  waiting: number;
  usedAt: number;
  bytes: number;
}

/**
 * Actors by id. Each takes one task at a time, with a state that no other touches. The state is
 * only a cache: an idle actor loses it, and `wake` makes it again on demand.
 */
export class Mailboxes<Id, State> {
  // In the order of last use, so that the first are the ones to put to sleep.
  readonly #awake = new Map<Id, Actor<State>>();
  readonly #finished = new Set<Id>();
  #bytes = 0;

  constructor(
    private readonly wake: (id: Id) => Promise<State>,
    private readonly now: () => number,
    private readonly weigh: (state: State) => number = () => 0,
    /** Whether a state will change no more, and so is worth keeping only while it is in use. */
    private readonly isFinal: (state: State) => boolean = () => false,
  ) {}

  get awake(): number {
    return this.#awake.size;
  }

  /** An actor's state as it is this moment, if it is awake. A task may be about to change it. */
  peek(id: Id): State | undefined {
    return this.#awake.get(id)?.state;
  }

  /** Runs `task` after the actor's earlier tasks. Its failure is its caller's alone. */
  run<T>(id: Id, task: (state: State) => Promise<T>): Promise<T> {
    const actor = this.#awake.get(id) ??
      { state: undefined, tail: Promise.resolve(), waiting: 0, usedAt: 0, bytes: 0 };
    if (actor.waiting >= MOST_WAITING) return Promise.reject(busy("Too much is waiting here."));
    actor.waiting++;
    actor.usedAt = this.now();
    this.#awake.delete(id);
    this.#awake.set(id, actor);
    if (this.#awake.size > MOST_AWAKE) this.rest();

    const result = actor.tail.then(async () => await task(actor.state ??= await this.wake(id)));
    const done = (): void => {
      actor.waiting--;
      const bytes = actor.state === undefined ? 0 : this.weigh(actor.state);
      this.#bytes += bytes - actor.bytes;
      actor.bytes = bytes;
      this.#finished.delete(id);
      if (actor.state !== undefined && this.isFinal(actor.state)) this.#finished.add(id);
      if (this.#bytes > MOST_BYTES) this.rest();
    };
    actor.tail = result.then(done, done);
    return result;
  }

  /** Puts idle actors to sleep, and the least used while they are too many or too heavy. */
  rest(): void {
    const now = this.now();
    for (const id of this.#finished) {
      if (Math.abs(now - this.#awake.get(id)!.usedAt) < IN_USE_MS) break;
      this.#sleep(id);
    }
    for (const [id, { usedAt }] of this.#awake) {
      const keptMs = this.#bytes > MOST_BYTES ? IN_USE_MS : IDLE_MS;
      if (this.#awake.size <= MOST_AWAKE && Math.abs(now - usedAt) < keptMs) return;
      this.#sleep(id);
    }
  }

  #sleep(id: Id): void {
    const { waiting, bytes } = this.#awake.get(id)!;
    if (waiting > 0) return;
    this.#awake.delete(id);
    this.#finished.delete(id);
    this.#bytes -= bytes;
  }

  async drained(): Promise<void> {
    await Promise.all([...this.#awake.values()].map(({ tail }) => tail));
  }
}
