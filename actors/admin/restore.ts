import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { LIFETIMES_MS } from "../agents/owner_secrets.ts";
import type { Write } from "../runtime/commits.ts";
import { packed } from "../runtime/transaction_size.ts";
import { decodeEntries } from "../runtime/entry_codec.ts";
import { Store, unchanged } from "../runtime/store.ts";
import { contentsOf, type StoreContents, takeSnapshot } from "./backups.ts";
import { FORMAT_KEY, formatOf, formatWrite, knownFormat, RESTORING } from "./format.ts";
import { openAnyKv } from "./open_kv.ts";
import { recordAbsence } from "./outages.ts";

const WRITES_AT_ONCE = 200;
/**
 * The keys that expire. KV does not tell when, so each gets the longest life of any. That only
 * delays their deletion, since their readers go by the time in the value.
 */
const EXPIRING: readonly unknown[] = ["secret", "present", "alive", "kept"];
const LONGEST_LIFE_MS = Math.max(LIFETIMES_MS.session, LIMITS.longestWaitMs);

export interface StoreCopy {
  /** The encoded entries, cut anywhere. */
  readonly entries: AsyncIterable<Uint8Array>;
  readonly takenAt: number;
  /** If it is known before the entries are read. */
  readonly storeFormat?: number;
}

export interface Restored extends StoreContents {
  /** How long ago the hall was last up. It is an outage, so that nobody defaults for it. */
  readonly awayMs: number;
}

/**
 * Fills the store at `place`, which must be empty or left by a restore that was cut short. No hall
 * opens it until the last write.
 */
export async function restoreStore(copy: StoreCopy, place: string): Promise<Restored> {
  knownFormat(copy.storeFormat ?? 1);
  const store = new Store(await openAnyKv(place));
  try {
    const claim = await claimEmpty(store, place);
    const commit = async (all: Write[]): Promise<void> => {
      for (const writes of packed(all.map((write) => [write]))) {
        if (await store.commit({ checks: [unchanged(claim)], writes })) continue;
        throw new GuildError("wrong_state", "Another restore has taken over this store.", {
          where: place,
          next: "Let that one finish.",
        });
      }
    };
    let format = 1;
    const writes: Write[] = [];
    for await (const { key, value } of decodeEntries(copy.entries)) {
      if (key[0] === FORMAT_KEY[0]) format = formatOf(value);
      else writes.push({ key, value, expireInMs: expires(key) ? LONGEST_LIFE_MS : undefined });
      if (writes.length === WRITES_AT_ONCE) await commit(writes.splice(0));
    }
    await commit(writes);
    const awayMs = await recordAbsence(store, copy.takenAt, Date.now());
    await commit([formatWrite(format)]);
    return { ...await contentsOf(store, place), awayMs };
  } finally {
    await store.close();
  }
}

/** Makes a store's file at `to`, by way of one at `scratch`. */
export async function restoreFile(copy: StoreCopy, scratch: string, to: string): Promise<Restored> {
  const restored = await restoreStore(copy, scratch);
  // Deno KV lets go of a file and its journal in its own time. A copy is whole, and nobody's.
  await takeSnapshot(scratch, to);
  return restored;
}

/** Marks the store as being restored, and gives the mark. */
async function claimEmpty(store: Store, place: string): Promise<Deno.KvEntryMaybe<unknown>> {
  await store.transact(async () => {
    const format = await store.get<Uint8Array>(FORMAT_KEY);
    const wasCutShort = format.value instanceof Uint8Array && fromUtf8(format.value) === RESTORING;
    if (!wasCutShort && (format.value || (await store.page({ prefix: [] }, { limit: 1 }))[0])) {
      throw new GuildError("wrong_state", "That KV server's store is not empty.", {
        where: place,
        next:
          "Restore into a new database, before any hall has started on it. Nothing was changed.",
      });
    }
    const writes = [{ key: FORMAT_KEY, value: utf8(RESTORING) }];
    return { checks: [unchanged(format)], writes, result: undefined };
  });
  const claim = await store.get(FORMAT_KEY);
  await store.clear([], ([first]) => first !== FORMAT_KEY[0]);
  return claim;
}

function expires([first, second]: Deno.KvKey): boolean {
  return EXPIRING.includes(first === "chunk" ? second : first);
}
