import type { BatchState } from "../../client/hire/batch.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { counted, listed } from "../../protocol/rules/reasons.ts";
import { Assignment, type Plan, type PlannedTask } from "./plan.ts";
import { membersOf } from "./pool.ts";

export interface Replanned {
  readonly plan: Plan;
  readonly notes: readonly string[];
}

const ANOTHER_NAME = "For a new batch, give another --name.";

/**
 * The plan for a `hire` that asks for `asked`, where `before` was asked under the same name. What
 * is posted stands, new tasks are added, and one that has failed may be reworded for its retry.
 */
export function resumed(
  asked: Plan,
  before: Plan | undefined,
  batch: BatchState,
  failed: ReadonlySet<string>,
): Replanned {
  const { name } = asked;
  const refuse = (why: string, next = ANOTHER_NAME): GuildError =>
    new GuildError("wrong_state", `The batch ${name} ${why}.`, { next });
  if (!before) {
    if (batch.tasks.length === 0) return { plan: asked, notes: [] };
    throw refuse("is on the hall already, and was not started by hire from this home");
  }
  if (before.repo !== asked.repo) throw refuse(`is for the repository ${before.repo}`);
  if (before.hall !== asked.hall) {
    throw refuse(before.hall ? `is on the hall at ${before.hall}` : "has helpers of its own");
  }
  const posted = new Set(batch.tasks.map(({ id }) => id));
  const fresh = new Map(asked.tasks.map((task) => [task.id, task]));
  const changed = before.tasks.filter((old) =>
    posted.has(old.id) && fresh.has(old.id) && !isSame(old, fresh.get(old.id)!)
  ).map(({ id }) => id);
  const entries = new Map(before.tasks.map(({ id, entries }) => [id, entries]));
  const settled = changed.filter((id) =>
    !failed.has(id) || entries.get(id) !== fresh.get(id)!.entries
  );
  if (settled.length > 0) {
    const next = `To resume it, give them as they were. ${ANOTHER_NAME}`;
    throw refuse(`has other words, tests or contests for ${listed(settled)}`, next);
  }
  const dropped = before.tasks.filter(({ id }) => posted.has(id) && !fresh.has(id));
  const known = new Set(before.tasks.map(({ id }) => id));
  const tasks = [
    ...before.tasks.filter(({ id }) => posted.has(id) || fresh.has(id))
      .map((old) => ({ ...fresh.get(old.id) ?? old, round: old.round })),
    ...asked.tasks.filter(({ id }) => !known.has(id)),
  ];
  const plan = { ...asked, base: before.base, tasks, isRetrying: before.isRetrying };
  expectSamePool(plan, before, batch);
  const notes = [
    `Resuming the batch ${name}.`,
    asked.base !== before.base &&
    `It stays on the commit ${before.base.slice(0, 12)}, where it began. ${ANOTHER_NAME}`,
    changed.length > 0 && `${listed(changed)} changed, which counts from the next retry.`,
    dropped.length > 0 &&
    `It keeps ${counted(dropped.length, "task")} that you no longer name: ` +
      `${listed(dropped.map(({ id }) => id))}.`,
  ];
  return { plan, notes: notes.filter((note) => note !== false) };
}

/**
 * The plan with a new round for each `failed` task. While a retry is still to be finished, only a
 * task that was cancelled in it gets one.
 */
export function retried(
  before: Plan,
  given: Partial<Plan["flags"]>,
  batch: BatchState,
  failed: ReadonlySet<string>,
): Replanned {
  const namesPool = given.with !== undefined || given.run !== undefined;
  if (namesPool && before.hall) {
    throw new GuildError("wrong_state", `The batch is on the hall at ${before.hall}.`, {
      next: "Leave --with and --run out, or hire your own helpers under another --name.",
    });
  }
  const flags = { ...before.flags, ...namesPool && { with: undefined, run: undefined }, ...given };
  const cancelled = new Map(
    batch.tasks.filter(({ outcome }) => outcome === "cancelled").map((
      { id, round },
    ) => [id, round]),
  );
  const again = ({ id, round }: PlannedTask): boolean =>
    before.isRetrying ? cancelled.get(id) === round : failed.has(id);
  const tasks = before.tasks.map((task) => again(task) ? { ...task, round: task.round + 1 } : task);
  if (tasks.some(({ round }) => round > LIMITS.batchRounds)) {
    throw new GuildError("limit_reached", `A task has at most ${LIMITS.batchRounds} rounds.`, {
      next: "Hire for it in a new batch.",
    });
  }
  const folder = namesPool ? Deno.cwd() : before.folder;
  const plan = { ...before, flags, folder, tasks, isRetrying: true };
  expectSamePool(plan, before, batch);
  const count = before.tasks.filter(again).length;
  const note = count > 0
    ? `Trying ${counted(count, "task")} again, from the commit ${before.base.slice(0, 12)}.`
    : before.isRetrying
    ? "Resuming the retry that was stopped."
    : "No task has failed, so none is posted again.";
  return { plan, notes: [note] };
}

/** An open mission names its helpers, and no others could take it. */
function expectSamePool(plan: Plan, before: Plan, { tasks }: BatchState): void {
  const now = membersOf(plan).map(({ name }) => name);
  const gone = membersOf(before).map(({ name }) => name).filter((name) => !now.includes(name));
  if (gone.length === 0 || tasks.every(({ outcome }) => outcome)) return;
  throw new GuildError("wrong_state", `The batch has open tasks for ${listed(gone)}.`, {
    next: `Resume it with the same helpers. Or run guildhall cancel --batch ${plan.name}, and ` +
      "then retry it with the new ones.",
  });
}

function isSame(a: Assignment, b: Assignment): boolean {
  return JSON.stringify(Assignment.parse(a)) === JSON.stringify(Assignment.parse(b));
}
