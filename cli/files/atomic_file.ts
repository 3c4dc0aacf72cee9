import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

/** A private folder beside a file that is being made, so that the file appears whole or not at all. */
export class AtomicFile implements AsyncDisposable {
  private constructor(private readonly folder: string, private readonly target: string) {}

  static async beside(target: string): Promise<AtomicFile> {
    const folder = await Deno.makeTempDir({ dir: dirname(target), prefix: ".guildhall-draft-" });
    return new AtomicFile(folder, target);
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  /** Makes a draft the target, durably and for its owner alone. */
  async publish(name: string, { replace }: { replace: boolean }): Promise<void> {
    const draft = this.path(name);
    if (Deno.build.os !== "windows") await Deno.chmod(draft, 0o600);
    await sync(draft, { write: true });
    if (replace) await Deno.rename(draft, this.target);
    else {
      // A link replaces nothing, even in a race. Some file systems have none.
      await Deno.link(draft, this.target).catch((error) => {
        if (existsSync(this.target)) throw error;
        return Deno.rename(draft, this.target);
      });
    }
    if (Deno.build.os !== "windows") await sync(dirname(this.target), { read: true });
  }

  [Symbol.asyncDispose](): Promise<void> {
    return Deno.remove(this.folder, { recursive: true });
  }
}

async function sync(path: string, how: Deno.OpenOptions): Promise<void> {
  using file = await Deno.open(path, how);
  await file.sync();
}
