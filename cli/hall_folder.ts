import { join, resolve } from "node:path";
import { GuildError } from "../protocol/errors.ts";
import { seedOf } from "../protocol/trust/jwk.ts";
import { Home } from "./home.ts";
import { ensureKey, readKey } from "./stored.ts";

export const DATA_HELP =
  "the folder of the hall's key and store (default: hall in $GUILDHALL_HOME)";

/** Where a hall keeps its key and its store. $GUILDHALL_KEY, if set, is the key instead. */
export class HallFolder {
  readonly path: string;

  constructor(given: string | undefined) {
    this.path = resolve(given ?? join(new Home().folder, "hall"));
  }

  get kv(): string {
    return join(this.path, "hall.kv");
  }

  /** The hall's key, made if the folder holds no hall yet. */
  async ensureKey(): Promise<Uint8Array> {
    await Deno.mkdir(this.path, { recursive: true, mode: 0o700 });
    // A new key could not open the store, and would pass for the lost one.
    if (await this.hasStore()) return await this.key();
    return keyFromEnvironment() ?? await ensureKey(join(this.path, "hall.jwk"));
  }

  hasStore(): Promise<boolean> {
    return Deno.stat(this.kv).then(() => true, () => false);
  }

  /** Keeps a rebuild, which must be `alone`, apart from the instances that use this folder. */
  async lock(alone: boolean): Promise<Disposable> {
    await Deno.mkdir(this.path, { recursive: true, mode: 0o700 });
    const file = await Deno.open(join(this.path, "lock"), {
      create: true,
      read: true,
      write: true,
    });
    if (await file.tryLock(alone)) return file;
    file.close();
    throw new GuildError("wrong_state", `The hall is ${alone ? "running" : "being rebuilt"}.`, {
      where: this.path,
      next: alone ? "Stop every instance first." : "Start it when that has finished.",
    });
  }

  async key(): Promise<Uint8Array> {
    const seed = keyFromEnvironment() ?? await readKey(join(this.path, "hall.jwk"));
    if (seed) return seed;
    throw new GuildError("not_operator", `There is no hall's key in ${this.path}.`, {
      next: "Name the hall's folder with --data, restore its hall.jwk, or set GUILDHALL_KEY.",
    });
  }
}

function keyFromEnvironment(): Uint8Array | undefined {
  const jwk = Deno.env.get("GUILDHALL_KEY");
  return jwk ? seedOf(jwk, "GUILDHALL_KEY") : undefined;
}
