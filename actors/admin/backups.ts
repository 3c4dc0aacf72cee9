import { createHash, type Hash } from "node:crypto";
import { base64 } from "@scure/base";
import { GuildError } from "../../protocol/errors.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import { EMPTY_TREE, headOf } from "../../protocol/trust/merkle.ts";
import {
  expectKnownFile,
  FORMAT_KEY,
  formatOf,
  type HallIdentity,
  IDENTITY_KEY,
} from "./format.ts";
import { type Head, HEAD_KEY } from "../log/stored_log.ts";
import { isServer, openKv } from "./open_kv.ts";
import { askForPause, isPause } from "./pause.ts";
import { encodeEntry } from "../runtime/entry_codec.ts";
import { snapshot } from "../runtime/kv_file.ts";
import { Store } from "../runtime/store.ts";

/** A page of the largest entries must come from a server within its time limit. */
const PAGE_ENTRIES = 100;
const TRIES = 3;
/** What instances tell each other. It means nothing to a restored hall. */
const LEFT_OUT: readonly unknown[] = ["lease", "pulse"];
/** What an idle hall goes on writing. Each key stands alone, so it may be of a later moment. */
const WRITTEN_WHILE_IDLE: readonly unknown[] = [
  "heartbeat",
  "present",
  "alive",
  "usage",
  "retention",
];

/** What a store holds. */
export interface StoreContents {
  readonly hall: AgentId;
  readonly private: boolean;
  readonly storeFormat: number;
  readonly log: { readonly size: number; readonly root: string };
}

/** Keeps a store's encoded entries. A later call replaces what an earlier one kept. */
type Keep = (contents: StoreContents, entries: AsyncIterable<Uint8Array>) => Promise<void>;

/**
 * Gives `keep` the store at `place`, in use or not, as it is at one moment. A file is first copied
 * to `scratch`. With `pause`, the halls on a server take no writes meanwhile.
 */
export async function copyStore(
  place: string,
  { scratch, pause }: { scratch: string; pause?: boolean },
  keep: Keep,
): Promise<StoreContents> {
  if (!isServer(place)) await takeSnapshot(place, scratch);
  const store = new Store(await openKv(isServer(place) ? place : scratch));
  try {
    const contents = await contentsOf(store, place);
    if (isServer(place)) {
      await using _paused = pause ? await askForPause(store) : undefined;
      return await copyUnchanged(store, place, keep);
    }
    await keep(contents, encoded(store));
    return contents;
  } finally {
    await store.close();
  }
}

/** The encoded entries of a store's file that nothing else has open. */
export async function* entriesOfFile(path: string): AsyncIterable<Uint8Array> {
  const store = new Store(await openKv(path));
  try {
    yield* encoded(store);
  } finally {
    await store.close();
  }
}

/** Copies a store's file, in use or not, as it is at one moment. */
export async function takeSnapshot(path: string, to: string): Promise<void> {
  await expectKnownFile(path);
  await snapshot(path, to).catch((error) => {
    if (error instanceof GuildError) throw error;
    throw new GuildError("invalid_input", `Cannot copy the store: ${error.message}`, {
      where: path,
      next: "Check that it is a hall's store, and that there is room for a copy.",
    });
  });
}

export async function contentsOf(store: Store, place: string): Promise<StoreContents> {
  const storeFormat = formatOf((await store.get(FORMAT_KEY)).value);
  const { value: identity } = await store.get<HallIdentity>(IDENTITY_KEY);
  if (!identity) {
    throw new GuildError("not_found", `No hall has used ${place}.`, {
      next: "Name a hall's store.",
    });
  }
  const { size, root } = headOf((await store.get<Head>(HEAD_KEY)).value?.tree ?? EMPTY_TREE);
  const log = { size, root: base64.encode(root) };
  return { hall: identity.key, private: identity.private, storeFormat, log };
}

/**
 * KV Connect has no snapshot across pages. But if two whole readings find the same keys with the
 * same versionstamps, that is what the store held at the moment between them.
 */
async function copyUnchanged(store: Store, place: string, keep: Keep): Promise<StoreContents> {
  let before = createHash("sha256");
  for await (const _ of encoded(store, before));
  for (let tries = 0; tries < TRIES; tries++) {
    const contents = await contentsOf(store, place);
    const stamps = createHash("sha256");
    await keep(contents, encoded(store, stamps));
    if (stamps.copy().digest().equals(before.digest())) return contents;
    before = stamps;
  }
  throw new GuildError("busy", `The store changed during each of ${TRIES} tries to copy it.`, {
    where: place,
    next: "Add --pause, or stop the hall first. No backup was written.",
  });
}

/** Every entry that a backup holds. `stamps` is fed what must not change while they are read. */
async function* encoded(store: Store, stamps?: Hash): AsyncIterable<Uint8Array> {
  for await (const { key, value, versionstamp } of store.list({ prefix: [] }, PAGE_ENTRIES)) {
    if (LEFT_OUT.includes(key[0]) || isPause(key)) continue;
    if (!WRITTEN_WHILE_IDLE.includes(key[0])) {
      stamps?.update(encodeEntry({ key, value: versionstamp }));
    }
    yield encodeEntry({ key, value });
  }
}
