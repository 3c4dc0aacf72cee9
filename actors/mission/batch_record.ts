import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import type { AgentId } from "../../protocol/trust/keys.ts";
import type { Transaction } from "../runtime/commits.ts";
import { busy, type Store, unchanged } from "../runtime/store.ts";

interface Counts {
  readonly tasks: number;
  readonly missions: number;
  readonly removals: number;
}

const NONE: Counts = { tasks: 0, missions: 0, removals: 0 };

/**
 * What the hall counts of one batch. Each post and each removal rewrites the counts, so they are
 * also the lock that keeps a post from using a file that is being removed.
 */
export class BatchRecord {
  constructor(private readonly store: Store, readonly agent: AgentId, readonly name: string) {}

  key(kind: "counts" | "task" | "input" | "removed", ...rest: string[]): Deno.KvKey {
    return ["batchRecord", this.agent, this.name, kind, ...rest];
  }

  async counts(): Promise<Counts> {
    return (await this.store.get<Counts>(this.key("counts"))).value ?? NONE;
  }

  /** The files that were removed from the batch's inputs. */
  async removed(): Promise<Set<string>> {
    const entries = await Array.fromAsync(this.store.list({ prefix: this.key("removed") }));
    return new Set(entries.map(({ key }) => key.at(-1) as string));
  }

  /** Counts a mission of `task`, whose files were admitted when there had been `removals`. */
  async addMission(task: string, removals: number): Promise<Required<Transaction>> {
    const stored = await this.store.get<Counts>(this.key("counts"));
    const known = await this.store.get(this.key("task", task));
    const old = stored.value ?? NONE;
    if (old.removals !== removals) throw busy("A file of this batch has just been removed.");
    const value = { ...old, tasks: old.tasks + Number(!known.value), missions: old.missions + 1 };
    if (value.tasks > LIMITS.batchTasks || value.missions > LIMITS.batchMissions) {
      const most = `${LIMITS.batchTasks} tasks, in ${LIMITS.batchMissions} missions`;
      throw new GuildError("limit_reached", `A batch may have ${most}.`, {
        where: `batch ${this.name}`,
        next: "Post the rest under another name.",
      });
    }
    const writes = [{ key: stored.key, value }, { key: known.key, value: true }];
    return { checks: [unchanged(stored)], writes };
  }

  /** Makes every later post upload its inputs again, as a removal does. */
  endSharing(): Promise<void> {
    return this.store.transact(async () => ({ ...await this.#countRemoval(), result: undefined }));
  }

  async addRemoval(file: Digest): Promise<Required<Transaction>> {
    const { checks, writes } = await this.#countRemoval();
    return { checks, writes: [...writes, { key: this.key("removed", file), value: true }] };
  }

  async #countRemoval(): Promise<Required<Transaction>> {
    const stored = await this.store.get<Counts>(this.key("counts"));
    const old = stored.value ?? NONE;
    const value = { ...old, removals: old.removals + 1 };
    return { checks: [unchanged(stored)], writes: [{ key: stored.key, value }] };
  }
}
