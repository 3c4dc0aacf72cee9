import { GuildError } from "../../protocol/errors.ts";
import {
  type Backend,
  type KvCheck,
  SharedCommits,
  type Transaction,
  type Write,
} from "./commits.ts";
import { packed } from "./transaction_size.ts";

export type Kv =
  & Pick<Deno.Kv, "get" | "getMany" | "list" | "atomic" | "close">
  & Pick<Backend, "mostChecks">;

export const KEYS_A_READ = 10;
const READS_AT_ONCE = 8;
const PAGE_ENTRIES = 200;
const LOCK_RETRIES = 60;
const CONFLICT_RETRIES = 50;

/** Deno KV with shared commits. Every read is strongly consistent. */
export class Store {
  /** While this is set, every commit is refused. */
  isPaused = false;
  readonly #kv: Kv;
  readonly #commits: SharedCommits;

  constructor(kv: Kv) {
    this.#kv = kv;
    this.#commits = new SharedCommits({
      mostChecks: kv.mostChecks,
      commit: (transaction) => retryWhileLocked(() => this.#atomic(transaction)),
      versionstamps: async (keys) => (await this.getMany(keys)).map((entry) => entry.versionstamp),
    });
  }

  get commits(): SharedCommits["tally"] {
    return this.#commits.tally;
  }

  get<T>(key: Deno.KvKey): Promise<Deno.KvEntryMaybe<T>> {
    return retryWhileLocked(() => this.#kv.get<T>(key));
  }

  async getMany<T>(keys: readonly Deno.KvKey[]): Promise<Deno.KvEntryMaybe<T>[]> {
    const entries: Deno.KvEntryMaybe<T>[] = [];
    for (let start = 0; start < keys.length;) {
      const reads: Promise<Deno.KvEntryMaybe<T>[]>[] = [];
      for (; start < keys.length && reads.length < READS_AT_ONCE; start += KEYS_A_READ) {
        const some = keys.slice(start, start + KEYS_A_READ);
        reads.push(retryWhileLocked(() => this.#kv.getMany<T[]>(some)));
      }
      for (const some of await Promise.all(reads)) entries.push(...some);
    }
    return entries;
  }

  /** Reads `lock`, and then `keys`. So if its check holds, none of them is older than it. */
  async getUnder<Lock, T>(
    lock: Deno.KvKey,
    keys: readonly Deno.KvKey[],
  ): Promise<{ lock: Deno.KvEntryMaybe<Lock>; entries: Deno.KvEntryMaybe<T>[] }> {
    // The first few share its read, which is one snapshot.
    const [first, ...entries] = await this.getMany([lock, ...keys.slice(0, KEYS_A_READ - 1)]);
    if (keys.length >= KEYS_A_READ) {
      entries.push(...await this.getMany(keys.slice(KEYS_A_READ - 1)));
    }
    return { lock: first as Deno.KvEntryMaybe<Lock>, entries: entries as Deno.KvEntryMaybe<T>[] };
  }

  /** At most `limit` entries, in one read. */
  page<T>(
    selector: Deno.KvListSelector,
    options: { limit: number; reverse?: boolean },
  ): Promise<Deno.KvEntry<T>[]> {
    return retryWhileLocked(() => Array.fromAsync(this.#kv.list<T>(selector, options)));
  }

  /** Every entry in a range, read a page at a time. */
  async *list<T>(
    selector: Deno.KvListSelector,
    limit: number = PAGE_ENTRIES,
  ): AsyncIterable<Deno.KvEntry<T>> {
    for (let cursor: string | undefined, more = true; more;) {
      const entries = await retryWhileLocked(async () => {
        const page = this.#kv.list<T>(selector, { cursor, limit });
        const entries = await Array.fromAsync(page);
        more = entries.length === limit;
        if (more) cursor = page.cursor;
        return entries;
      });
      yield* entries;
    }
  }

  /** False if a check failed. A rejection leaves it unknown whether the writes were made. */
  commit(transaction: Transaction): Promise<boolean> {
    if (!this.isPaused) return this.#commits.commit(transaction);
    return Promise.reject(
      unavailable("The hall takes no writes while it is backed up.", undefined),
    );
  }

  /** Reads, decides and commits until no check fails, and gives what `prepare` made of it. */
  async transact<T>(prepare: () => Promise<Transaction & { result: T }>): Promise<T> {
    for (let tries = 0; tries < CONFLICT_RETRIES; tries++) {
      const transaction = await prepare();
      if (transaction.writes.length === 0 || await this.commit(transaction)) {
        return transaction.result;
      }
    }
    throw busy("Too many others are changing the same record.");
  }

  /** Makes any number of writes, in order. They may take several commits, so it is not atomic. */
  async writeAll(all: readonly Write[]): Promise<void> {
    for (const writes of packed(all.map((write) => [write]))) await this.commit({ writes });
  }

  /** Deletes the keys under `prefix` that `goes` picks, a page at a time. */
  async clear(prefix: Deno.KvKey, goes: (key: Deno.KvKey) => boolean = () => true): Promise<void> {
    const deletes: Write[] = [];
    for await (const { key } of this.list({ prefix })) {
      if (goes(key)) deletes.push({ key });
      if (deletes.length === PAGE_ENTRIES) await this.writeAll(deletes.splice(0));
    }
    await this.writeAll(deletes);
  }

  async close(): Promise<void> {
    await this.#commits.drained();
    this.#kv.close();
  }

  async #atomic({ checks, writes }: Required<Transaction>): Promise<boolean> {
    const operation = this.#kv.atomic().check(...checks);
    for (const { key, value, expireInMs } of writes) {
      if (value === undefined) operation.delete(key);
      else operation.set(key, value, { expireIn: expireInMs });
    }
    return (await operation.commit()).ok;
  }
}

/** The check that `entry` has not changed since it was read. */
export function unchanged({ key, versionstamp }: Deno.KvEntryMaybe<unknown>): KvCheck {
  return { key, versionstamp };
}

export function busy(why: string, cause?: unknown): GuildError {
  return new GuildError("busy", why, {
    next: "Send the same request again in a moment.",
    retryAfterMs: 500,
    cause,
  });
}

/** The refusal for a store that is out of order, which takes an operator or some time to mend. */
export function unavailable(why: string, cause: unknown): GuildError {
  return new GuildError("busy", why, {
    next: "Send the same request again later. If this lasts, tell the hall's operator.",
    retryAfterMs: 1000,
    cause,
  });
}

/** What SQLite says of a store that is out of order, and what a caller is told. */
const TROUBLES = [
  [/database or disk is full/, "The hall's disk is full, so it can store nothing now."],
  [/disk I\/O error/, "The hall's disk is full or failing."],
  [/database is locked/, "Another process is holding the hall's store."],
] as const;

/** Runs a KV call, again while another process holds the file. SQLite did nothing in that case. */
export async function retryWhileLocked<T>(call: () => Promise<T>): Promise<T> {
  for (let tries = 0;; tries++) {
    try {
      return await call();
    } catch (error) {
      if (tries === LOCK_RETRIES || !/database is locked/.test(String(error))) {
        const trouble = TROUBLES.find(([words]) => words.test(String(error)));
        throw trouble ? unavailable(trouble[1], error) : error;
      }
      await new Promise((resolve) =>
        setTimeout(resolve, Math.random() * Math.min(2 ** tries, 100))
      );
    }
  }
}
