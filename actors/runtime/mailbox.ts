import { busy } from "./store.ts";

const MOST_WAITING = 256;
const MOST_AWAKE = 2000;
const IDLE_MS = 60_000;

interface Actor<State> {
  state: State | undefined;
  tail: Promise<unknown>;
  waiting: number;
  usedAt: number;
}

/**
 * Actors by id. Each takes one task at a time, with a state that no other touches. The state is
 * only a cache: an idle actor loses it, and `wake` makes it again on demand.
 */
export class Mailboxes<Id, State> {
  // In the order of last use, so that the first are the ones to put to sleep.
  readonly #awake = new Map<Id, Actor<State>>();

  constructor(
    private readonly wake: (id: Id) => Promise<State>,
    private readonly now: () => number,
  ) {}

  get awake(): number {
    return this.#awake.size;
  }

  /** Runs `task` after the actor's earlier tasks. Its failure is its caller's alone. */
  run<T>(id: Id, task: (state: State) => Promise<T>): Promise<T> {
    const actor = this.#awake.get(id) ??
      { state: undefined, tail: Promise.resolve(), waiting: 0, usedAt: 0 };
    if (actor.waiting >= MOST_WAITING) return Promise.reject(busy("Too much is waiting here."));
    actor.waiting++;
    actor.usedAt = this.now();
    this.#awake.delete(id);
    this.#awake.set(id, actor);
    if (this.#awake.size > MOST_AWAKE) this.rest();

    const result = actor.tail.then(async () => await task(actor.state ??= await this.wake(id)));
    const done = (): void => void actor.waiting--;
    actor.tail = result.then(done, done);
    return result;
  }

  /** Puts idle actors to sleep, and the least used while there are too many. */
  rest(): void {
    const idleBefore = this.now() - IDLE_MS;
    for (const [id, { waiting, usedAt }] of this.#awake) {
      if (this.#awake.size <= MOST_AWAKE && usedAt > idleBefore) return;
      if (waiting === 0) this.#awake.delete(id);
    }
  }

  async drained(): Promise<void> {
    await Promise.all([...this.#awake.values()].map(({ tail }) => tail));
  }
}
