/** A key and the versionstamp that it must still have; `null` means that it must be absent. */
export type Check = Deno.AtomicCheck;

/** Sets a key or, with no `value`, deletes it. */
export interface Write {
  readonly key: Deno.KvKey;
  readonly value?: unknown;
  readonly expireInMs?: number;
}

export interface Transaction {
  readonly checks?: readonly Check[];
  readonly writes: readonly Write[];
}

/** What the committer needs of KV. */
export interface Backend {
  commit(transaction: Required<Transaction>): Promise<boolean>;
  versionstamps(keys: readonly Deno.KvKey[]): Promise<(string | null)[]>;
}

/** KV's limits on one atomic operation. The sizes here are estimates that err high. */
const MOST = { checks: 100, writes: 1000, bytes: 800_000, keyBytes: 80_000 } as const;
type Size = Record<keyof typeof MOST, number>;
const MEASURES = Object.keys(MOST) as (keyof Size)[];

interface Waiting extends Required<Transaction> {
  readonly size: Size;
  resolve(committed: boolean): void;
  reject(error: unknown): void;
}

/**
 * Shares one atomic operation, and so one fsync, among all the transactions that are waiting. Each
 * succeeds or fails as if it had run alone, and is answered only when it is durable.
 */
export class SharedCommits {
  #queue: Waiting[] = [];
  #flushing: Promise<void> | undefined;

  constructor(private readonly backend: Backend) {}

  /** False if a check failed. A rejection leaves it unknown whether the writes were made. */
  commit({ checks = [], writes }: Transaction): Promise<boolean> {
    const size = sizeOf({ checks, writes });
    return new Promise((resolve, reject) => {
      this.#queue.push({ checks, writes, size, resolve, reject });
      this.#flushing ??= this.#flush();
    });
  }

  async drained(): Promise<void> {
    await this.#flushing;
  }

  async #flush(): Promise<void> {
    while (this.#queue.length > 0) {
      const batch = this.#takeBatch();
      try {
        await this.#commitBatch(batch);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
    }
    this.#flushing = undefined;
  }

  // KV runs all checks before any write. A transaction that checks what an earlier one in the batch
  // writes would be judged on stale state, so it waits for the next batch.
  #takeBatch(): Waiting[] {
    const batch: Waiting[] = [];
    const later: Waiting[] = [];
    const written = new Set<string>();
    const total: Size = { checks: 0, writes: 0, bytes: 0, keyBytes: 0 };
    for (const waiting of this.#queue) {
      const joins = batch.length === 0 ||
        (MEASURES.every((measure) => total[measure] + waiting.size[measure] <= MOST[measure]) &&
          !waiting.checks.some(({ key }) => written.has(keyText(key))));
      (joins ? batch : later).push(waiting);
      if (!joins) continue;
      for (const measure of MEASURES) total[measure] += waiting.size[measure];
      for (const { key } of waiting.writes) written.add(keyText(key));
    }
    this.#queue = later;
    return batch;
  }

  async #commitBatch(batch: Waiting[]): Promise<void> {
    const checks = batch.flatMap((waiting) => waiting.checks);
    const writes = batch.flatMap((waiting) => waiting.writes);
    const committed = await this.backend.commit({ checks, writes });
    if (committed || batch.length === 1) {
      for (const { resolve } of batch) resolve(committed);
      return;
    }
    // KV does not say which check failed. Read them again: the guilty fail, the innocent retry.
    const stamps = await this.backend.versionstamps(checks.map(({ key }) => key));
    const failed = new Set(checks.filter((check, index) => check.versionstamp !== stamps[index]));
    const innocent = batch.filter((waiting) => !waiting.checks.some((check) => failed.has(check)));
    if (innocent.length === batch.length) {
      // A key came and went in between. One by one, each gets its own true answer.
      for (const waiting of batch) await this.#commitBatch([waiting]);
      return;
    }
    for (const waiting of batch) if (!innocent.includes(waiting)) waiting.resolve(false);
    this.#queue.unshift(...innocent);
  }
}

/** Splits groups of writes into transactions that KV takes, with room to spare in each. */
export function packed(groups: Iterable<readonly Write[]>): Write[][] {
  const share = 0.6;
  const packs: Write[][] = [];
  let total: Size | undefined;
  for (const writes of groups) {
    const size = sizeOf({ checks: [], writes });
    if (!total || MEASURES.some((each) => total![each] + size[each] > MOST[each] * share)) {
      total = { checks: 0, writes: 0, bytes: 0, keyBytes: 0 };
      packs.push([]);
    }
    for (const measure of MEASURES) total[measure] += size[measure];
    packs.at(-1)!.push(...writes);
  }
  return packs;
}

export function keyText(key: Deno.KvKey): string {
  return key.join("\0");
}

function sizeOf({ checks, writes }: Required<Transaction>): Size {
  let keyBytes = 0;
  let valueBytes = 0;
  for (const { key } of [...checks, ...writes]) {
    for (const part of key) keyBytes += typeof part === "string" ? part.length + 2 : 9;
  }
  for (const { value } of writes) valueBytes += bytesOf(value);
  return { checks: checks.length, writes: writes.length, keyBytes, bytes: keyBytes + valueBytes };
}

function bytesOf(value: unknown): number {
  if (typeof value === "string") return 2 * value.length + 6;
  if (value instanceof Uint8Array) return value.length + 32;
  if (typeof value !== "object" || value === null) return 10;
  let bytes = 10;
  for (const [key, field] of Object.entries(value)) bytes += key.length + 3 + bytesOf(field);
  return bytes;
}
