import { Histogram } from "./metrics.ts";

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

/** KV's limits on one atomic operation. The sizes here are estimates that err high. */
const MOST = { checks: 100, writes: 1000, bytes: 800_000, keyBytes: 80_000 } as const;
const LARGEST = { valueBytes: 65_536, keyBytes: 2048 } as const;
type Size = Record<keyof typeof MOST, number>;
const MEASURES = Object.keys(MOST) as (keyof Size)[];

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
    const size = sizeOf({ checks, writes });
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
    const batch: Waiting[] = [];
    const later: Waiting[] = [];
    const written = new Set<string>();
    const most = { ...MOST, checks: this.backend.mostChecks ?? MOST.checks };
    const total: Size = { checks: 0, writes: 0, bytes: 0, keyBytes: 0 };
    for (const waiting of this.#queue) {
      const joins = batch.length === 0 ||
        (MEASURES.every((measure) => total[measure] + waiting.size[measure] <= most[measure]) &&
          !waiting.checks.some(({ key }) => written.has(keyText(key))));
      (joins ? batch : later).push(waiting);
      if (!joins) continue;
      for (const measure of MEASURES) total[measure] += waiting.size[measure];
      if (waiting === this.#queue.at(-1)) break;
      for (const { key } of waiting.writes) written.add(keyText(key));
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

/** Splits groups of writes into transactions that KV takes, with room to spare in each. */
export function packed<W extends Write>(groups: Iterable<readonly W[]>, share = 0.6): W[][] {
  const packs: W[][] = [];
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

/** About how much room an entry takes. */
export function entryBytes(key: Deno.KvKey, value: unknown): number {
  return sum(key.map(keyPartBytes)) + bytesOf(value);
}

function sizeOf({ checks, writes }: Required<Transaction>): Size {
  const keys = [...checks, ...writes].map(({ key }) => sum(key.map(keyPartBytes)));
  const values = writes.map(({ value }) => bytesOf(value));
  // KV refuses a whole operation for one oversize entry, so whatever may hold one goes alone.
  const suspect = keys.some((bytes) => bytes > LARGEST.keyBytes) ||
    values.some((bytes) => bytes > LARGEST.valueBytes);
  const keyBytes = sum(keys);
  // Towards its total, KV counts the key of a write twice.
  const bytes = suspect ? Infinity : 2 * keyBytes + sum(values);
  return { checks: checks.length, writes: writes.length, keyBytes, bytes };
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

function keyPartBytes(part: Deno.KvKeyPart): number {
  if (part instanceof Uint8Array) return 2 * part.length + 2;
  return typeof part === "string" ? (isPlain(part) ? 1 : 3) * part.length + 2 : 10;
}

function isPlain(text: string): boolean {
  return /^[ -~]*$/.test(text);
}

function bytesOf(value: unknown): number {
  if (typeof value === "string") return 2 * value.length + 6;
  if (value instanceof Uint8Array) return value.length + 32;
  if (typeof value !== "object" || value === null) return 10;
  let bytes = 10;
  if (Array.isArray(value)) {
    for (const item of value) bytes += 16 + bytesOf(item);
  } else {
    for (const key in value) bytes += 2 * key.length + 6 + bytesOf(value[key as keyof object]);
  }
  return bytes;
}
