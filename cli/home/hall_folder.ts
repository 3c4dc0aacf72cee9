import { join, resolve } from "node:path";
import { GuildError } from "../../protocol/errors.ts";
import { readSetting } from "../../settings/read.ts";
import type { Chosen } from "../../settings/table.ts";
import { Home } from "./home.ts";
import { ensureKey, readKey, tryLock } from "./stored.ts";
import { entryAt } from "../files/paths.ts";

/** Where `deno task dev` keeps its hall. */
const DEV_FOLDER = "data";
const STORE = "hall.kv";

/** Where a hall keeps its key and its store. $GUILDHALL_KEY, if set, is the key instead. */
export class HallFolder {
  readonly path: string;
  readonly #isDefault: boolean;

  constructor(given: string | undefined) {
    const named = given ?? fromEnvironment("data");
    this.#isDefault = named === undefined;
    this.path = resolve(named ?? join(new Home().folder, "hall"));
  }

  /** What to tell a user who named no folder, if the default has no hall and ./data has one. */
  get likelierHall(): string | undefined {
    return this.#isDefault && !entryAt(this.kv) && entryAt(join(DEV_FOLDER, STORE))
      ? `There is a hall in ./${DEV_FOLDER}. To use that one, add --data ${DEV_FOLDER}`
      : undefined;
  }

  get kv(): string {
    return join(this.path, STORE);
  }

  get keyPath(): string {
    return join(this.path, "hall.jwk");
  }

  /** The hall's key, made if the folder holds no hall yet. */
  async ensureKey(): Promise<Uint8Array> {
    return fromEnvironment("key") ?? await this.ensureKeyFile();
  }

  async ensureKeyFile(): Promise<Uint8Array> {
    // A new key could not open the store, and would pass for the lost one.
    const seed = await (await this.hasStore() ? readKey : ensureKey)(this.keyPath);
    if (!seed) throw this.#noKey();
    return seed;
  }

  async expectStore(): Promise<void> {
    if (await this.hasStore()) return;
    throw new GuildError("not_found", `There is no hall's store in ${this.path}.`, {
      next: this.likelierHall ?? "Name the hall's folder with --data, or its server with --kv.",
    });
  }

  hasStore(): Promise<boolean> {
    return Deno.stat(this.kv).then(() => true, () => false);
  }

  /** Keeps a rebuild or a restore, which must be `alone`, apart from the instances that use this folder. */
  async lock(alone: boolean): Promise<Disposable> {
    const lock = await tryLock(this.path, alone);
    if (lock) return lock;
    throw new GuildError(
      "wrong_state",
      `The hall is ${alone ? "running" : "being rebuilt, compacted or restored"}.`,
      {
        where: this.path,
        next: alone ? "Stop every instance first." : "Start it when that has finished.",
      },
    );
  }

  async key(): Promise<Uint8Array> {
    const seed = await this.keyIfAny();
    if (!seed) throw this.#noKey();
    return seed;
  }

  async keyIfAny(): Promise<Uint8Array | undefined> {
    return fromEnvironment("key") ?? await readKey(this.keyPath);
  }

  #noKey(): GuildError {
    return new GuildError("not_operator", `There is no hall's key in ${this.path}.`, {
      next: this.likelierHall ??
        "Name the hall's folder with --data, restore its hall.jwk, or set GUILDHALL_KEY.",
    });
  }
}

function fromEnvironment<Name extends "data" | "key">(name: Name): Chosen[Name] {
  return readSetting(name, { variables: Deno.env.toObject() });
}
