import { dirname, join } from "node:path";
import type * as z from "zod";
import { parse, parseJson } from "../../protocol/parse.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { jwkOf, seedOf } from "../../protocol/trust/jwk.ts";

// Small private files that survive a crash whole.

export async function readIfThere(path: string): Promise<Uint8Array | undefined> {
  try {
    return await Deno.readFile(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return undefined;
    throw error;
  }
}

export async function readStored<T extends z.ZodType>(
  path: string,
  schema: T,
): Promise<z.output<T> | undefined> {
  const bytes = await readIfThere(path);
  return bytes && parse(schema, parseJson(bytes, path), path);
}

export async function store(path: string, data: unknown): Promise<void> {
  await storeBytes(path, utf8(`${JSON.stringify(data, null, 2)}\n`));
}

export async function storeBytes(path: string, bytes: Uint8Array): Promise<void> {
  await Deno.rename(await writeBeside(path, bytes), path);
}

export async function appendLine(path: string, line: string): Promise<void> {
  // The line feed comes first, so that a line torn by a crash cannot swallow the next.
  await writeDurably(path, utf8(`\n${line}`), { append: true, create: true });
}

export async function readKey(path: string): Promise<Uint8Array | undefined> {
  const bytes = await readIfThere(path);
  return bytes && seedOf(new TextDecoder().decode(bytes), path);
}

/** The key at `path`, which is `seed` or a new one if there is none. Two processes that race get the same one. */
export async function ensureKey(path: string, seed?: Uint8Array): Promise<Uint8Array> {
  const existing = await readKey(path);
  if (existing) return existing;
  const jwk = await jwkOf(seed ?? crypto.getRandomValues(new Uint8Array(32)));
  const draft = await writeBeside(path, utf8(`${jwk}\n`));
  try {
    await Deno.link(draft, path);
  } catch (error) {
    if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
  } finally {
    await Deno.remove(draft);
  }
  return (await readKey(path))!;
}

/** Locks a folder until disposed of. Gives `undefined` if another process's lock is in the way. */
export async function tryLock(folder: string, alone: boolean): Promise<Disposable | undefined> {
  await Deno.mkdir(folder, { recursive: true, mode: 0o700 });
  const file = await Deno.open(join(folder, "lock"), { create: true, read: true, write: true });
  if (await file.tryLock(alone)) return file;
  file.close();
  return undefined;
}

async function writeBeside(path: string, bytes: Uint8Array): Promise<string> {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  await writeDurably(draft, bytes, { write: true, createNew: true });
  return draft;
}

async function writeDurably(path: string, bytes: Uint8Array, how: Deno.OpenOptions): Promise<void> {
  await Deno.mkdir(dirname(path), { recursive: true, mode: 0o700 });
  using file = await Deno.open(path, { ...how, mode: 0o600 });
  await writeAll(file, bytes);
  await file.syncData();
}

export async function writeAll(file: Deno.FsFile, bytes: Uint8Array): Promise<void> {
  for (let rest = bytes; rest.length > 0;) rest = rest.subarray(await file.write(rest));
}
