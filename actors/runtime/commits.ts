import { Histogram } from "./metrics.ts";
import { fitsIn, MOST, NO_SIZE, plus, type Size, sizeOf } from "./transaction_size.ts";

/** A key and the versionstamp that it must still have; `null` means that it must be absent. */
export type KvCheck = Deno.AtomicCheck;

/** Sets a key or, with no `value`, deletes it. */
export interface Write {
  readonly key: Deno.KvKey;
  readonly value?: unknown;
  readonly expireInMs?: number;
}

export interface Transaction {
  readonly checks?: readonly KvCheck[];
  readonly writes: readonly Write[];
}

/** What the committer needs of KV. */
export interface Backend {
  /** Set if it takes fewer checks in one operation than Deno's own KV does. */
  readonly mostChecks?: number;
  commit(transaction: Required<Transaction>): Promise<boolean>;
  versionstamps(keys: readonly Deno.KvKey[]): Promise<(string | null)[]>;
}

/**
 * A busy thread hears that a commit has ended only once it has worked through its requests, and the
 * store's thread would idle until then. So a batch of this size does not wait for the one before.
 */
const EARLY = { batch: 16, underWay: 4 } as const;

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
  /** How its atomic operations have ended, and how many transactions each commit held. */
  readonly tally = {
    committed: 0,
    conflicts: 0,
    failed: 0,
    /** An estimate of all that was written, which errs high. */
    bytes: 0,
    sizes: new Histogram([1, 2, 4, 8, 16, 32, 64, 128]),
  };
  #queue: Waiting[] = [];
  /** How many transactions have come since a batch was last taken. */
  #arrived = 0;
  #flushers = 0;
  #drained = Promise.withResolvers<void>();

  constructor(private readonly backend: Backend) {}

  /** False if a check failed. A rejection leaves it unknown whether the writes were made. */
  commit({ checks = [], writes }: Transaction): Promise<boolean> {
    const size = sizeOf(writes, checks);
    return new Promise((resolve, reject) => {
      this.#queue.push({ checks, writes, size, resolve, reject });
      const isRipe = ++this.#arrived >= EARLY.batch && this.#flushers < EARLY.underWay;
      if (this.#flushers === 0 || isRipe) this.#flush();
    });
  }

  async drained(): Promise<void> {
    if (this.#flushers > 0) await this.#drained.promise;
  }

  async #flush(): Promise<void> {
    this.#flushers++;
    while (this.#queue.length > 0) {
      this.#arrived = 0;
      const batch = this.#takeBatch();
      try {
        await this.#commitBatch(batch);
      } catch (error) {
        this.tally.failed++;
        for (const { reject } of batch) reject(error);
      }
    }
    if (--this.#flushers > 0) return;
    this.#drained.resolve();
    this.#drained = Promise.withResolvers();
  }

  // KV runs all checks before any write. A transaction that checks what an earlier one in the batch
  // writes would be judged on stale state, so it waits for the next batch.
  #takeBatch(): Waiting[] {
    if (this.#queue.length === 1) return this.#queue.splice(0);
    const batch: Waiting[] = [];
    const later: Waiting[] = [];
    const written = new Set<string>();
    const most = { ...MOST, checks: this.backend.mostChecks ?? MOST.checks };
    // Most writes are to indexes, which nothing checks.
    const checkedPrefixes = new Set<Deno.KvKeyPart | undefined>();
    for (const { checks } of this.#queue) for (const { key } of checks) checkedPrefixes.add(key[0]);
    let total = NO_SIZE;
    for (const waiting of this.#queue) {
      const grown = plus(total, waiting.size);
      const joins = batch.length === 0 ||
        (fitsIn(grown, most) && !waiting.checks.some(({ key }) => written.has(keyText(key))));
      (joins ? batch : later).push(waiting);
      if (!joins) continue;
      total = grown;
      for (const { key } of waiting.writes) {
        if (checkedPrefixes.has(key[0])) written.add(keyText(key));
      }
    }
    this.#queue = later;
    return batch;
  }

  async #commitBatch(batch: Waiting[]): Promise<void> {
    const checks = batch.flatMap((waiting) => waiting.checks);
    const writes = batch.flatMap((waiting) => waiting.writes);
    const committed = await this.backend.commit({ checks, writes });
    this.tally[committed ? "committed" : "conflicts"]++;
    if (committed) {
      this.tally.sizes.observe(batch.length);
      for (const { size } of batch) this.tally.bytes += Math.min(size.bytes, MOST.bytes);
    }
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

export function keyText(key: Deno.KvKey): string {
  return key.join("\0");
}
