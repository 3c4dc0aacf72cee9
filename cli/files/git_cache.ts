import { join } from "node:path";
import { pause } from "../../client/transport/pause.ts";
import { digestOfJson, hexOf } from "../../protocol/trust/digest.ts";
import { entryAt } from "./paths.ts";

export interface CacheLimits {
  readonly entries: number;
  readonly bytes: number;
}

const DEFAULT_LIMITS: CacheLimits = { entries: 32, bytes: 2 * 2 ** 30 };
const LOCK_POLL_MS = 50;
const ENTRY = /^[0-9a-f]{64}(\.draft)?$/;

/**
 * Folders that are costly to make, of which the least recently used go first. An entry is touched
 * only under a lock that the system frees when its holder dies, and it comes and goes by a rename,
 * so processes can share the cache and be killed at any point.
 */
export class GitCache {
  constructor(
    private readonly folder: string,
    private readonly limits: CacheLimits = DEFAULT_LIMITS,
  ) {}

  /**
   * Has `use` read the entry for `key`, which `make` fills first if there is none. If `use` fails on
   * an older entry, that may be damaged, and is made again. `signal` ends the wait for the lock.
   */
  async with(
    key: readonly unknown[],
    steps: { make(folder: string): Promise<void>; use(folder: string): Promise<void> },
    signal: AbortSignal,
  ): Promise<void> {
    const name = hexOf(digestOfJson(key));
    const entry = join(this.folder, name);
    await Deno.mkdir(join(this.folder, "locks"), { recursive: true, mode: 0o700 });
    {
      using lock = await this.#lockFile(name);
      while (!await lock.tryLock(true)) {
        await pause(LOCK_POLL_MS, signal);
        signal.throwIfAborted();
      }
      if (entryAt(entry)) {
        await Deno.utime(entry, new Date(), new Date());
        if (await steps.use(entry).then(() => true, () => false)) return;
        signal.throwIfAborted();
      }
      await discard(entry);
      const draft = `${entry}.draft`;
      await Deno.mkdir(draft);
      try {
        await steps.make(draft);
        await Deno.rename(draft, entry);
        await steps.use(entry);
      } catch (error) {
        await discard(entry);
        throw error;
      }
    }
    await this.#trim();
  }

  /** Removes the drafts of killed processes, and the entries past the limits that nobody is using. */
  async #trim(): Promise<void> {
    const names = [...Deno.readDirSync(this.folder)].map(({ name }) => name)
      .filter((name) => ENTRY.test(name));
    const usedAt = new Map(names.map((name) => [name, entryAt(join(this.folder, name))?.mtime]));
    names.sort((a, b) => Number(usedAt.get(b) ?? 0) - Number(usedAt.get(a) ?? 0));
    let [entries, bytes] = [0, 0];
    for (const name of names) {
      using lock = await this.#lockFile(name);
      if (!await lock.tryLock(true)) continue;
      const path = join(this.folder, name);
      if (name.endsWith(".draft")) await remove(path);
      else {
        const size = sizeOf(path);
        if (entries >= this.limits.entries || bytes + size > this.limits.bytes) await discard(path);
        else [entries, bytes] = [entries + 1, bytes + size];
      }
    }
  }

  /** A lock's file can never be removed safely, so entries share a fixed set of them. */
  #lockFile(name: string): Promise<Deno.FsFile> {
    return Deno.open(join(this.folder, "locks", name.slice(0, 2)), { create: true, write: true });
  }
}

async function discard(entry: string): Promise<void> {
  const draft = `${entry}.draft`;
  await remove(draft);
  if (entryAt(entry)) await Deno.rename(entry, draft);
  await remove(draft);
}

async function remove(path: string): Promise<void> {
  if (entryAt(path)) await Deno.remove(path, { recursive: true });
}

function sizeOf(path: string): number {
  const entry = entryAt(path);
  if (!entry?.isDirectory) return entry?.size ?? 0;
  return [...Deno.readDirSync(path)].reduce((sum, { name }) => sum + sizeOf(join(path, name)), 0);
}
