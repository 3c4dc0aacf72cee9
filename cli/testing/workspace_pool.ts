import type { Changes, TestTree } from "./tree.ts";
import { type Place, type TestCommand, type TestRun, Workspace } from "./workspace.ts";

interface Idle {
  readonly key: string;
  readonly workspace: Workspace;
}

/** Workspaces that are kept from run to run, so that a setup is paid for once and not each time. */
export class WorkspacePool implements AsyncDisposable {
  /** The one that has been idle longest comes first. */
  readonly #idle: Idle[] = [];
  readonly #waiting: (() => void)[] = [];
  #free: number;

  /** At most `size` runs are under way at once, and as many workspaces are on the disk. */
  constructor(private readonly place: Place, private readonly size: number) {
    this.#free = size;
  }

  /** Runs in a workspace of `tree`. Those with one `key` must have the same tree and setup. */
  async run(
    { key, tree, command }: { key: string; tree: TestTree; command: TestCommand },
    changes: Changes,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<TestRun> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      const workspace = await this.#take(key) ??
        await Workspace.open(tree, this.place, command, signal);
      try {
        const run = await workspace.run({ ...command, timeoutMs }, changes, signal);
        this.#idle.push({ key, workspace });
        return run;
      } catch (error) {
        await workspace[Symbol.asyncDispose]();
        throw error;
      }
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }

  /** Drops the idle workspaces, so that the next run sets up afresh. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const { workspace } of this.#idle.splice(0)) await workspace[Symbol.asyncDispose]();
  }

  async #take(key: string): Promise<Workspace | undefined> {
    const at = this.#idle.findLastIndex((idle) => idle.key === key);
    if (at >= 0) return this.#idle.splice(at, 1)[0]!.workspace;
    const inUse = this.size - this.#free;
    if (this.#idle.length + inUse > this.size) {
      await this.#idle.shift()!.workspace[Symbol.asyncDispose]();
    }
    return undefined;
  }
}
