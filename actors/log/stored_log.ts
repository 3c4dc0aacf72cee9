import type { MissionId } from "../../protocol/mission/names.ts";
import { leafHashOf } from "../../protocol/receipt/log.ts";
import {
  appendLeaf,
  EMPTY_TREE,
  type Frontier,
  type Hash,
  type ReadHashes,
  type Subtree,
} from "../../protocol/trust/merkle.ts";
import type { Envelope } from "../../protocol/trust/signing.ts";
import { type IssuedReceipt, readReceipt } from "../mission/receipts.ts";
import type { KvCheck, Write } from "../runtime/commits.ts";
import { type Store, unchanged } from "../runtime/store.ts";

export const HEAD_KEY = ["log", "head"];
const PAGE_CHARS = 1024 * 1024;
const RECEIPTS_A_READ = 10;

/** The one record that every change of the log, or of what follows from it, checks and writes. */
export interface Head {
  readonly tree: Frontier;
  /** Absent while the log is empty. */
  readonly checkpoint?: string;
  /** Which edition of the reputation index is in step with `tree`. */
  readonly edition: number;
}

/** The log in KV. A leaf names its mission, under which the receipt is stored already. */
export class StoredLog {
  constructor(private readonly store: Store) {}

  /** The head, and which of `missions` the log held at that moment or later. */
  async head(
    missions: readonly MissionId[] = [],
  ): Promise<{ head: Head; check: KvCheck; areLogged: boolean[] }> {
    const { lock, entries } = await this.store
      .getUnder<Head, number>(HEAD_KEY, missions.map(indexKey));
    return {
      head: lock.value ?? { tree: EMPTY_TREE, edition: 0 },
      check: unchanged(lock),
      areLogged: entries.map(({ value }) => value !== null),
    };
  }

  async indexOf(mission: MissionId): Promise<number | undefined> {
    return (await this.store.get<number>(indexKey(mission))).value ?? undefined;
  }

  /** Up to `limit` of the missions from position `from` on. */
  async missions(from: number, limit: number): Promise<MissionId[]> {
    const range = { start: leafKey(from), end: leafKey(from + limit) };
    return (await this.store.page<MissionId>(range, { limit })).map(({ value }) => value);
  }

  /** The receipts from position `from` up to `to`, or the first of them if they are large. */
  async entries(from: number, to: number): Promise<Envelope[]> {
    const entries: Envelope[] = [];
    let chars = 0;
    for await (const { entry } of this.receipts(from, to)) {
      entries.push(entry);
      chars += entry.payload.length;
      if (chars >= PAGE_CHARS) break;
    }
    return entries;
  }

  /** Every receipt from position `from` up to `to`, of which few are in memory at a time. */
  async *receipts(from: number, to: number): AsyncIterable<IssuedReceipt> {
    if (from >= to) return;
    const range = { start: leafKey(from), end: leafKey(to) };
    const leaves = await this.store.page<MissionId>(range, { limit: to - from });
    if (leaves.length < to - from) {
      throw new Error(`Cannot read the log: a leaf before ${to} is lost`);
    }
    while (leaves.length > 0) {
      const reads = leaves.splice(0, RECEIPTS_A_READ)
        .map(({ value }) => readReceipt(this.store, value));
      for (const issued of await Promise.all(reads)) {
        if (!issued) throw new Error(`Cannot read the log: a receipt before ${to} is lost`);
        yield issued;
      }
    }
  }

  readonly hashes: ReadHashes = async (subtrees) => {
    return (await this.store.getMany<Hash>(subtrees.map(hashKey))).map(({ key, value }) => {
      if (!value) throw new Error(`Cannot make a proof: ${key.join("/")} is lost`);
      return value;
    });
  };
}

export function headWrite(head: Head): Write {
  return { key: HEAD_KEY, value: head };
}

/** The tree with a mission's receipt at its end, and the writes that store the leaf. */
export function withLeaf(
  before: Frontier,
  mission: MissionId,
  envelope: Envelope,
): { tree: Frontier; writes: Write[] } {
  const { tree, completed } = appendLeaf(before, leafHashOf(envelope));
  const writes = [
    { key: leafKey(before.size), value: mission },
    { key: indexKey(mission), value: before.size },
    ...completed.map((subtree) => ({ key: hashKey(subtree), value: subtree.hash })),
  ];
  return { tree, writes };
}

function leafKey(index: number): Deno.KvKey {
  return ["log", "leaf", index];
}

function indexKey(mission: MissionId): Deno.KvKey {
  return ["log", "index", mission];
}

function hashKey({ level, index }: Subtree): Deno.KvKey {
  return ["log", "hash", level, index];
}
