import { deserialize } from "node:v8";
import type { DatabaseSync } from "node:sqlite";
import { utf8 } from "../../protocol/text/decode.ts";
import { retryWhileLocked } from "./store.ts";

// A store's file, read as the SQLite database that it is. Deno KV has no snapshot across pages,
// and cannot open a file without writing to it.

/** How Deno KV marks a value that is stored as plain bytes. */
const BYTES_ENCODING = 3;

/**
 * SQLite gives a row that is over a quarter of a page an overflow page to itself. Most events are just
 * over a quarter of its default, so twice that halves a store, and what each commit writes.
 */
const PAGE_BYTES = 8192;

/** Makes an empty store's file, unless there is one. Its page size cannot be chosen later. */
export async function ensureFile(path: string): Promise<void> {
  if (await Deno.stat(path).then(() => true, () => false)) return;
  await execute(path, `PRAGMA page_size = ${PAGE_BYTES}; PRAGMA journal_mode = WAL`);
}

/** The value under a key of plain words, or `undefined`. The file is left as it was. */
export function peek<T>(path: string, key: readonly string[]): Promise<T | undefined> {
  return reading(path, (database) => {
    const row = database.prepare("SELECT v, v_encoding FROM kv WHERE k = ?")
      .get(utf8(key.map((word) => `\x02${word}\0`).join("")));
    return row && (row.v_encoding === BYTES_ENCODING ? row.v : deserialize(row.v as Uint8Array));
  });
}

/** Writes the store as it is at one moment to a new file, which holds nothing that was deleted. */
export async function snapshot(path: string, to: string): Promise<void> {
  await reading(path, (database) => database.prepare("VACUUM INTO ?").run(to));
}

/** The bytes that a store's file and its journal take. */
export async function sizeOfFile(path: string): Promise<number> {
  const journal = await Deno.stat(`${path}-wal`).then(({ size }) => size, () => 0);
  return (await Deno.stat(path)).size + journal;
}

/** Gives a file's free pages back to the disk, with whatever was deleted from them. */
export function shrinkFile(path: string): Promise<void> {
  return execute(path, "VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
}

async function execute(path: string, statements: string): Promise<void> {
  const { DatabaseSync } = await import("node:sqlite");
  await retryWhileLocked(() => {
    const database = new DatabaseSync(path);
    try {
      return Promise.resolve(database.exec(statements));
    } finally {
      database.close();
    }
  });
}

async function reading<T>(path: string, read: (database: DatabaseSync) => T): Promise<T> {
  // Loaded here, since a hall on a platform's KV has no use for it.
  const { DatabaseSync } = await import("node:sqlite");
  await Deno.stat(path);
  // On closing, a writer would fold a journal into the file, and a reader would leave a new one.
  const readOnly = await Deno.stat(`${path}-wal`).then(() => true, () => false);
  return await retryWhileLocked(() => {
    const database = new DatabaseSync(path, { readOnly });
    try {
      return Promise.resolve(read(database));
    } finally {
      database.close();
    }
  });
}
