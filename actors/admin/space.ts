import { GuildError } from "../../protocol/errors.ts";
import type { Context } from "../context.ts";
import type { BlobHead } from "../runtime/blobs.ts";
import { entryBytes } from "../runtime/transaction_size.ts";
import { busy, unavailable, unchanged } from "../runtime/store.ts";
import { inTime } from "./in_time.ts";

const USAGE_KEY = ["usage"];
/** New missions and agents may fill this much. The rest lets the open missions finish. */
const NEW_SHARE = 0.9;
/** How old an instance's view of the others' writes may be. */
const FRESH_MS = 5000;
/** Less than this is not worth a commit to tell. */
const LEAST_TOLD_BYTES = 64 * 1024;
/** How long a request waits for a count, by the hall's clock. */
const PATIENCE_MS = 2000;
const LOOK_MS = 100;
/** After a count, the next waits this many times as long as it took. */
const REST_FACTOR = 20;
const FULL_RECOUNT_MS = 60_000;
const ROUTINE_RECOUNT_MS = 86_400_000;
/** The prefixes whose values are the heads of blobs. */
const BLOBS: readonly unknown[] = ["file", "receipt", "kept"];
const UNSURE = "The hall is working out how much room it has left.";

type Use = "new" | "open";

interface Usage {
  /** What the last count found. */
  readonly counted: number;
  readonly countedAt: number;
  readonly tookMs: number;
  /** What has been written since. Much of it replaced something, so the sum errs high. */
  readonly written: number;
}

const UNCOUNTED: Usage = { counted: 0, countedAt: 0, tookMs: 0, written: 0 };

/**
 * The limit on the whole store. No commit pays for it: each instance adds up what it writes and
 * tells the others now and then, and the store is counted afresh before that sum refuses anyone.
 */
export class Space {
  #usage = UNCOUNTED;
  #readAt = -Infinity;
  /** How much of this instance's writing `#usage` has in it. */
  #told = 0;
  /** Room that is promised to uploads on their way into the store. */
  #reserved = 0;
  #syncing: Promise<void> = Promise.resolve();
  #reading: Promise<void> | undefined;
  #counting: Promise<void> | undefined;

  constructor(
    private readonly context: Context,
    readonly mostBytes: number | undefined,
    private readonly closing: AbortSignal,
  ) {}

  /** An estimate of the store's keys and values, which errs high. */
  get bytes(): number {
    return this.#usage.counted + this.#usage.written + this.#untold;
  }

  /** Throws unless `bytes` more fit, for something new or for a mission that is open. */
  async expectRoom(use: Use, bytes = 0): Promise<void> {
    using _room = await this.reserve(use, bytes);
  }

  /** The same, and keeps that room from other requests until the result is disposed of. */
  async reserve(use: Use, bytes: number): Promise<Disposable | undefined> {
    if (this.mostBytes === undefined) return undefined;
    const room = this.mostBytes * (use === "new" ? NEW_SHARE : 1) - bytes;
    const isFull = (): boolean => this.bytes + this.#reserved > room;
    const askedAt = this.context.now();
    if (this.#since(this.#readAt) >= FRESH_MS) {
      await (this.#reading ??= this.#sync().finally(() => this.#reading = undefined));
    }
    // A count that is under way may have begun before the writes that fill the store.
    if (isFull()) await this.#awaitCount(askedAt);
    if (this.#isCountDue(isFull())) this.#countSoon();
    if (isFull()) await this.#awaitCount(askedAt);
    if (isFull()) {
      // Both a vague sum and an upload that is partly written have bytes in them twice.
      const isSure = (this.#isVague ? this.#usage.counted : this.bytes) > room;
      throw isSure ? this.#refusal(use, this.mostBytes) : busy(UNSURE);
    }
    this.#reserved += bytes;
    return { [Symbol.dispose]: () => this.#reserved -= bytes };
  }

  /** Tells the other instances what this one has written, if that is enough to matter. */
  async tell(): Promise<void> {
    if (this.mostBytes !== undefined && this.#untold >= LEAST_TOLD_BYTES) await this.#sync();
  }

  /** Adds up the store. A blob's head says its size, so its chunks are not read. */
  async count(): Promise<void> {
    const { store, clock, now } = this.context;
    await this.#sync((usage) => usage);
    const [began, before] = [now(), this.#usage];
    let counted = 0;
    for (const range of [{ end: ["chunk"] }, { start: ["chunk", true] }]) {
      for await (const { key, value } of store.list({ prefix: [], ...range })) {
        if (this.closing.aborted) return;
        const head = BLOBS.includes(key[0]) ? value as BlobHead : undefined;
        counted += entryBytes(key, value) + (head && !head.inline ? head.size : 0);
      }
    }
    const countedAt = now();
    // Time that the process slept through, or that its clock skipped, is not the count's.
    const tookMs = clock.resumedAt > began ? before.tookMs : Math.max(0, countedAt - began);
    await this.#sync((usage) => {
      // A count that another instance has stored meanwhile has taken the same writes off the sum.
      const isOvertaken = usage.countedAt !== before.countedAt || usage.counted !== before.counted;
      const written = Math.max(0, usage.written - before.written);
      return isOvertaken ? usage : { counted, countedAt, tookMs, written };
    });
  }

  async close(): Promise<void> {
    await this.#counting;
    await this.tell();
  }

  get #untold(): number {
    return this.context.store.commits.bytes - this.#told;
  }

  /** Whether much has been written since the last count. */
  get #isVague(): boolean {
    return this.bytes - this.#usage.counted > this.mostBytes! / 100;
  }

  #since(time: number): number {
    return Math.abs(this.context.now() - time);
  }

  #isCountDue(isFull: boolean): boolean {
    const { countedAt, tookMs } = this.#usage;
    const restMs = !isFull ? ROUTINE_RECOUNT_MS : this.#isVague ? 0 : FULL_RECOUNT_MS;
    return this.#since(countedAt) >= Math.max(restMs, REST_FACTOR * tookMs);
  }

  async #awaitCount(askedAt: number): Promise<void> {
    const done = this.#counting?.then(() => true);
    while (done && !await inTime(done, LOOK_MS)) {
      if (this.#since(askedAt) < PATIENCE_MS) continue;
      throw busy(UNSURE);
    }
  }

  #countSoon(): void {
    this.#counting ??= this.count()
      .catch((error) => this.context.report(error, "Counting the store"))
      .finally(() => this.#counting = undefined);
  }

  /** Reads the shared record, and adds this instance's writing to it. Calls take turns. */
  #sync(change?: (usage: Usage) => Usage): Promise<void> {
    const { store, now } = this.context;
    return this.#syncing = this.#syncing.catch(() => {}).then(async () => {
      const readAt = now();
      const untold = change || this.#untold >= LEAST_TOLD_BYTES ? this.#untold : 0;
      this.#usage = await store.transact(async () => {
        const stored = await store.get<Usage>(USAGE_KEY);
        const old = stored.value ?? UNCOUNTED;
        const added = { ...old, written: old.written + untold };
        const value = change?.(added) ?? added;
        const writes = change || untold > 0 ? [{ key: USAGE_KEY, value }] : [];
        return { checks: [unchanged(stored)], writes, result: value };
      });
      this.#told += untold;
      this.#readAt = readAt;
    });
  }

  #refusal(use: Use, mostBytes: number): GuildError {
    const limit = `its limit of ${Math.round(mostBytes / 2 ** 20)} MiB`;
    const cause = new Error(`The store is near ${limit}: see --store-mib and --keep-files`);
    this.context.report(cause, "Taking more");
    // A helper at work takes this as it does a full disk: it waits, and spends no attempt.
    if (use === "open") return unavailable(`The hall's store has reached ${limit}.`, undefined);
    const message = `The hall's store is too near ${limit} to take new missions or agents.`;
    return new GuildError("limit_reached", message, {
      where: "the hall's store",
      next: "Ask its operator to raise --store-mib, or to free space with --keep-files.",
    });
  }
}
