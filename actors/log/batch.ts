import { keyText, type Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";
import { fitsIn, MOST, NO_SIZE, plus, sizeOf, USUAL_SHARE } from "../runtime/transaction_size.ts";

/** The writes of one atomic operation as they gather, and the store as it will be after them. */
export class Batch {
  #writes = new Map<string, Write>();
  #size = NO_SIZE;

  constructor(private readonly store: Store) {}

  get writes(): Write[] {
    return [...this.#writes.values()];
  }

  /** The values of several lists of keys, which share their reads. */
  async read<T extends unknown[]>(
    ...lists: { [At in keyof T]: readonly Deno.KvKey[] }
  ): Promise<{ [At in keyof T]: (T[At] | undefined)[] }> {
    const values = (await this.store.getMany(lists.flat() as Deno.KvKey[]))
      .map((stored) => (this.#writes.get(keyText(stored.key)) ?? stored).value ?? undefined);
    return lists.map(({ length }) => values.splice(0, length)) as never;
  }

  /** Takes all of `writes`, or none if they might not fit. An empty batch takes whatever comes. */
  take(writes: readonly Write[]): boolean {
    const size = plus(this.#size, sizeOf(writes));
    if (this.#writes.size > 0 && !fitsIn(size, MOST, USUAL_SHARE)) return false;
    this.#size = size;
    for (const write of writes) this.#writes.set(keyText(write.key), write);
    return true;
  }
}
