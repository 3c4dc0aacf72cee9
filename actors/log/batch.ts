import { keyText, packed, type Write } from "../runtime/commits.ts";
import type { Store } from "../runtime/store.ts";

/** The writes of one atomic operation as they gather, and the store as it will be after them. */
export class Batch {
  #writes = new Map<string, Write>();

  constructor(private readonly store: Store) {}

  get writes(): Write[] {
    return [...this.#writes.values()];
  }

  async read<T>(keys: readonly Deno.KvKey[]): Promise<(T | undefined)[]> {
    const stored = await this.store.getMany<T>(keys);
    return keys.map((key, at) => {
      const { value } = this.#writes.get(keyText(key)) ?? stored[at]!;
      return (value ?? undefined) as T | undefined;
    });
  }

  /** Takes all of `writes`, or none if they might not fit. An empty batch takes whatever comes. */
  take(writes: readonly Write[]): boolean {
    if (this.#writes.size > 0 && packed([this.writes, writes]).length > 1) return false;
    for (const write of writes) this.#writes.set(keyText(write.key), write);
    return true;
  }
}
