import { join } from "node:path";
import * as z from "zod";
import { GuildError } from "../../protocol/errors.ts";
import { BatchName } from "../../protocol/mission/batch_label.ts";
import type { Home } from "../home/home.ts";
import { appendLine, readIfThere, readStored, store, tryLock } from "../home/stored.ts";

const Texts = z.array(z.string()).optional();

/** What a task's mission says. */
export const Assignment = z.object({
  id: z.string(),
  task: z.string(),
  test: z.string(),
  setup: z.string().optional(),
  score: z.string().optional(),
  fix: Texts,
  /** A whole path. */
  hidden: z.string().optional(),
  allow: Texts,
  /** How many helpers each do it. */
  entries: z.int(),
});
export type Assignment = z.infer<typeof Assignment>;

/** The flags that say who works and how, and that `retry` remembers. */
export const PoolFlags = z.object({
  with: z.string().optional(),
  run: z.string().optional(),
  jobs: z.int().optional(),
  time: z.number().optional(),
  budget: z.number().optional(),
  skills: Texts,
  waive: Texts,
  merge: z.string().optional(),
  sandbox: z.boolean(),
  wrapper: z.string().optional(),
  ...{ share: Texts, shareRw: Texts, env: Texts, net: Texts, secret: Texts, allowGit: Texts },
});
export type PoolFlags = z.infer<typeof PoolFlags>;

/** What `hire` was asked for. How far it has got is the hall's to say. */
export const Plan = z.object({
  name: BatchName,
  repo: z.string(),
  base: z.string(),
  /** The joined hall's address. Absent for `hire`'s own. */
  hall: z.string().optional(),
  /** Where the flags' paths start. */
  folder: z.string(),
  flags: PoolFlags,
  /** `round` is the one that is due, whether or not it is posted yet. */
  tasks: z.array(Assignment.extend({ round: z.int() })),
  /** Whether a `retry` is unfinished, so that the next one carries it on and starts no new round. */
  isRetrying: z.boolean(),
});
export type Plan = z.infer<typeof Plan>;
export type PlannedTask = Plan["tasks"][number];

const Made = z.tuple([z.string(), z.string()]);

/** A batch's folder in the home: its plan, the branches that were made, and its roles' folders. */
export class BatchFolder {
  readonly path: string;

  constructor(home: Home, readonly name: string) {
    this.path = join(home.folder, "hire", "batches", BatchName.parse(name));
  }

  plan(): Promise<Plan | undefined> {
    return readStored(join(this.path, "plan.json"), Plan);
  }

  keepPlan(plan: Plan): Promise<void> {
    return store(join(this.path, "plan.json"), plan);
  }

  /** By task. */
  async branches(): Promise<Map<string, string>> {
    const text = new TextDecoder().decode(await readIfThere(this.#branches));
    // A line that a crash tore lacks its last bracket, and is written again on resuming.
    const lines = text.split("\n").filter((line) => line.endsWith('"]'));
    return new Map(lines.map((line) => Made.parse(JSON.parse(line))));
  }

  keepBranch(task: string, branch: string): Promise<void> {
    return appendLine(this.#branches, JSON.stringify([task, branch]));
  }

  /** Two processes on one batch would pay for each task twice. */
  async lock(): Promise<Disposable> {
    const held = await tryLock(this.path, true);
    if (held) return held;
    throw new GuildError("wrong_state", `The batch ${this.name} is running in another process.`, {
      next: `Watch it with: guildhall status ${this.name}`,
    });
  }

  async isRunning(): Promise<boolean> {
    using lock = await tryLock(this.path, false);
    return !lock;
  }

  get #branches(): string {
    return join(this.path, "branches.jsonl");
  }
}
