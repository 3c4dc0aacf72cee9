import { join } from "node:path";
import { readStored, store } from "../home/stored.ts";
import { Baseline } from "./baseline.ts";

/** Tools on a machine change, so a baseline is trusted for no longer than this. */
const LIFE_MS = 86_400_000;

/** Baselines on disk, so that `follow` need not take again the one that `check` or `post` took. */
export class BaselineStore {
  constructor(private readonly folder: string) {}

  async read(key: string): Promise<Baseline | undefined> {
    const path = join(this.folder, `${key}.json`);
    // Whatever is wrong with a cached file, the cure is to run the tests again.
    return await isFresh(path)
      ? await readStored(path, Baseline).catch(() => undefined)
      : undefined;
  }

  async write(key: string, baseline: Baseline): Promise<void> {
    await store(join(this.folder, `${key}.json`), baseline);
    for await (const { name } of Deno.readDir(this.folder)) {
      if (!await isFresh(join(this.folder, name))) await this.#remove(name);
    }
  }

  forget(key: string): Promise<void> {
    return this.#remove(`${key}.json`);
  }

  #remove(name: string): Promise<void> {
    return Deno.remove(join(this.folder, name)).catch((error) => {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    });
  }
}

async function isFresh(path: string): Promise<boolean> {
  const { mtime } = await Deno.stat(path).catch(() => undefined) ?? {};
  return !!mtime && Date.now() - mtime.getTime() < LIFE_MS;
}
