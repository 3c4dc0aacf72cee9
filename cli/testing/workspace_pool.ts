import type { Changes, TestTree } from "./tree.ts";
import { type Place, type TestCommand, type TestRun, Workspace } from "./workspace.ts";

/** What a workspace is made of. Those with one `key` must have the same tree and setup. */
interface WorkspaceSpec {
  readonly key: string;
  readonly tree: TestTree;
  readonly command: TestCommand;
}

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

  run(
    spec: WorkspaceSpec,
    changes: Changes,
    signal: AbortSignal,
    timeoutMs: number,
  ): Promise<TestRun> {
    const command = { ...spec.command, timeoutMs };
    return this.#using(spec, 1, signal, (workspace) => workspace.run(command, changes, signal));
  }

  /** Lends a workspace once every run under way has ended, and starts no other meanwhile. */
  alone<T>(
    spec: WorkspaceSpec,
    signal: AbortSignal,
    use: (workspace: Workspace) => Promise<T>,
  ): Promise<T> {
    return this.#using(spec, this.size, signal, use);
  }

  /** Drops the idle workspaces, so that the next run sets up afresh. */
  async [Symbol.asyncDispose](): Promise<void> {
    for (const { workspace } of this.#idle.splice(0)) await workspace[Symbol.asyncDispose]();
  }

  async #using<T>(
    { key, tree, command }: WorkspaceSpec,
    slots: number,
    signal: AbortSignal,
    use: (workspace: Workspace) => Promise<T>,
  ): Promise<T> {
    // Its places in the queue are taken together, so two that want all cannot each get a part.
    await Promise.all(Array.from({ length: slots }, async () => {
      if (this.#free > 0) this.#free--;
      else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    }));
    try {
      const workspace = await this.#take(key) ??
        await Workspace.open(tree, this.place, command, signal);
      try {
        const result = await use(workspace);
        this.#idle.push({ key, workspace });
        return result;
      } catch (error) {
        await workspace[Symbol.asyncDispose]();
        throw error;
      }
    } finally {
      for (let slot = 0; slot < slots; slot++) {
        const next = this.#waiting.shift();
        if (next) next();
        else this.#free++;
      }
    }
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
