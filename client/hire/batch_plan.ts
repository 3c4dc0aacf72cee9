import { GuildError, invalid, isRefusal, type Problem } from "../../protocol/errors.ts";
import type { Posting } from "../../protocol/mission/posting_schema.ts";
import type { ScanMode } from "../../protocol/safety/mode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import type { Agent } from "../agent.ts";
import type { BatchState } from "./batch.ts";
import type { Files } from "./input_sources.ts";
import { prepare, type Prepared } from "./prepare.ts";
import { SharedInputs } from "./shared_inputs.ts";

/** After this many faulty tasks the rest are not looked at: they mostly repeat the fault. */
const MOST_FAULTY = 10;

export interface PlannedTask {
  readonly id: string;
  /** Where it comes from, for a refusal. */
  readonly where: string;
  /** Its mission, as a mission file holds it. */
  data(): unknown;
}

/** The missions that one mission file gives, before any is prepared. */
export interface BatchPlan {
  readonly tasks: readonly PlannedTask[];
  readonly warnings: readonly string[];
  /** Whether the tasks are the shards of one table, which is then each mission's first input. */
  readonly isSplit: boolean;
  /** Throws if a prepared mission would not do as a part of this batch. */
  vet?(prepared: Prepared): Promise<void>;
}

/** Prepares a plan's missions one at a time, so that only what they share stays in memory. */
export class BatchDraft {
  readonly #shared = new SharedInputs();

  constructor(
    readonly name: string,
    readonly plan: BatchPlan,
    private readonly files: Files,
    private readonly options: { readonly scan: ScanMode; readonly presign: boolean },
  ) {}

  async prepare(index: number): Promise<Prepared> {
    const { tasks, isSplit } = this.plan;
    const { id: task, data } = tasks[index]!;
    const batch = {
      name: this.name,
      task,
      index,
      round: 1,
      ...isSplit && { shards: tasks.length },
    };
    const { scan, presign } = this.options;
    const mission = { ...data() as object, ...presign && { presign }, batch };
    const prepared = await prepare(mission, this.files, { scan, shared: this.#shared });
    await this.plan.vet?.(prepared);
    return prepared;
  }

  /** Prepares every mission and shows it to `look`. Throws one refusal for all that are faulty. */
  async validate(look: (prepared: Prepared, task: PlannedTask) => Promise<void>): Promise<void> {
    const faults: { task: PlannedTask; error: GuildError }[] = [];
    for (const [index, task] of this.plan.tasks.entries()) {
      try {
        await look(await this.prepare(index), task);
      } catch (error) {
        if (!isRefusal(error, "invalid_input", "unsafe_content", "too_large")) throw error;
        if (faults.push({ task, error }) === MOST_FAULTY) break;
      }
    }
    if (!faults[0]) return;
    const problems = new Map<string, Problem>();
    for (const { task, error } of faults) {
      for (const { where, message } of error.problems ?? [{ where: "", message: error.message }]) {
        const text = where ? `${where}: ${message}` : message;
        if (!problems.has(text)) problems.set(text, { where: task.where, message: text });
      }
    }
    const { message, ...details } = invalid("The batch", [...problems.values()]).toJSON();
    const { code, next } = faults[0].error;
    throw new GuildError(code, `${message} Nothing was posted.`, { ...details, next });
  }
}

/** Whether `batch` has a task already that was first posted as something other than `posting`. */
export async function differsFromPosted(
  agent: Agent,
  batch: BatchState,
  posting: Posting,
): Promise<boolean> {
  const task = batch.tasks.find(({ id }) => id === posting.batch!.task);
  const first = task && [...task.earlier, ...task.missions].find(({ label }) => label.round === 1);
  if (!first) return false;
  return essenceOf(await (await agent.mirror(first.mission)).posting()) !== essenceOf(posting);
}

/** A posting without what differs each time that the same mission is prepared. */
function essenceOf({ batch, presign: _, sealed, roles, ...rest }: Posting): string {
  const unsalted = JSON.stringify(
    roles,
    (key, value) => (key === "hidden" || key === "mutants") && typeof value === "string" || value,
  );
  const samples = sealed.map(({ name, file }) => [name, file.size]);
  return canonical({ ...rest, roles: JSON.parse(unsalted), samples, shards: batch?.shards ?? 0 });
}
