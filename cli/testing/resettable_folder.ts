import { readFileSync } from "node:fs";
import { join } from "node:path";
import { yieldToTimers } from "../files/list_folder.ts";
import { removeTree } from "../work/scratch.ts";

/** What tells that an entry is as it was. No command can set a change time back. */
interface Stamp {
  readonly kind: "folder" | "file" | "link";
  readonly mark: string;
  readonly modified: Date;
  /** Whether it was taken so soon after a change that another could leave the same mark. */
  readonly isEarly: boolean;
}

/** Change times come in whole seconds, from a clock that lags a little. */
const CHANGE_TIME_MS = 1100;
const OWNER_ALL = 0o700;

/**
 * A folder that can be put back as it was, at the cost of a look at each entry. It stays at one
 * path, since what a setup installs often names its own. No link is ever followed.
 */
export class ResettableFolder {
  /** By folder, and then by name. */
  readonly #stamps = new Map<string, Map<string, Stamp>>();
  #seen = 0;

  private constructor(private readonly folder: string, private readonly copy: string) {}

  /** Remembers `folder` as it is now. `copy` is a free path that no command can reach. */
  static async of(folder: string, copy: string): Promise<ResettableFolder> {
    const made = new ResettableFolder(folder, copy);
    await made.#remember("");
    return made;
  }

  /** `written` are paths that this process wrote, perhaps too soon for a change time to show it. */
  async reset(written: Iterable<string>): Promise<void> {
    await this.#reset("", new Set(written));
  }

  async #remember(path: string): Promise<void> {
    const stamps = new Map<string, Stamp>();
    this.#stamps.set(path, stamps);
    Deno.mkdirSync(join(this.copy, path));
    for (const name of this.#namesIn(path)) {
      const inner = path ? `${path}/${name}` : name;
      const stamp = this.#stampOf(inner);
      if (!stamp) continue;
      stamps.set(name, stamp);
      if (stamp.kind === "folder") await this.#remember(inner);
      else copyEntry(join(this.folder, inner), join(this.copy, inner), stamp);
      await yieldToTimers(this.#seen++);
    }
  }

  async #reset(path: string, written: ReadonlySet<string>): Promise<void> {
    const stamps = this.#stamps.get(path)!;
    const present = new Set(this.#namesIn(path));
    for (const name of present) {
      if (!stamps.has(name)) await removeTree(join(this.folder, path, name));
    }
    for (const [name, stamp] of stamps) {
      const inner = path ? `${path}/${name}` : name;
      const now = present.has(name) ? this.#stampOf(inner) : undefined;
      const isIntact = now?.kind === stamp.kind && now.mark === stamp.mark &&
        (stamp.kind === "folder" || !written.has(inner)) &&
        (stamp.kind !== "file" || !stamp.isEarly || this.#isAsCopied(inner));
      if (isIntact) stamps.set(name, { ...stamp, isEarly: now.isEarly });
      else {
        const at = join(this.folder, inner);
        await removeTree(at);
        if (stamp.kind === "folder") Deno.mkdirSync(at);
        else {
          copyEntry(join(this.copy, inner), at, stamp);
          stamps.set(name, this.#stampOf(inner)!);
        }
      }
      if (stamp.kind === "folder") await this.#reset(inner, written);
      await yieldToTimers(this.#seen++);
    }
  }

  #isAsCopied(path: string): boolean {
    return readFileSync(join(this.folder, path)).equals(readFileSync(join(this.copy, path)));
  }

  /** Some tools, and any hostile test, leave folders that cannot be read or written. */
  #namesIn(path: string): string[] {
    const folder = join(this.folder, path);
    const { mode } = Deno.lstatSync(folder);
    if (mode !== null && (mode & OWNER_ALL) !== OWNER_ALL) Deno.chmodSync(folder, 0o755);
    return [...Deno.readDirSync(folder)].map(({ name }) => name);
  }

  /** `undefined` for a pipe, a socket or a device, which is not kept. */
  #stampOf(path: string): Stamp | undefined {
    // This runs for every entry before every run, and the path needs no normalizing.
    const info = Deno.lstatSync(`${this.folder}/${path}`);
    const { ino, size, mode, ctime, mtime } = info;
    const kind = info.isDirectory ? "folder" : info.isSymlink ? "link" : info.isFile && "file";
    if (!kind) return undefined;
    const changedAt = Number(ctime ?? mtime);
    const mark = kind === "folder" ? "" : `${ino} ${size} ${mode} ${changedAt} ${Number(mtime)}`;
    const isEarly = Date.now() - changedAt < CHANGE_TIME_MS;
    return { kind, mark, modified: mtime ?? new Date(), isEarly };
  }
}

/** The time is kept, since compilers go by it. */
function copyEntry(from: string, to: string, { kind, modified }: Stamp): void {
  if (kind === "link") return Deno.symlinkSync(Deno.readLinkSync(from), to);
  Deno.copyFileSync(from, to);
  Deno.utimeSync(to, modified, modified);
}
