import type { BatchTask } from "../../protocol/mission/batch.ts";
import { counted } from "../../protocol/rules/reasons.ts";
import type { Terminal } from "../output/terminal.ts";
import type { Followed } from "./follow_many.ts";
import { asideJson, asideLines } from "./rolled_back_missions.ts";

/** The failed tasks that the text names. The JSON has them all. */
const SHOWN_FAILURES = 20;

/** Of a contest, the entry that stands for the task is one that completed. */
export function taskJson(
  { id, outcome, missions }: BatchTask,
): { id: string; mission: string; outcome: string | null } {
  const { mission } = missions.find(({ status }) => status === "completed") ?? missions[0]!;
  return { id, mission, outcome: outcome ?? null };
}

export function answerForBatch(followed: Followed, terminal: Terminal): void {
  const { setAside } = followed;
  terminal.answer({ ...jsonOf(followed), ...asideJson(setAside) }, [
    ...linesOf(followed),
    ...asideLines(setAside),
  ], isComplete(followed) && setAside.size === 0);
}

export function answerForAll(
  all: readonly Followed[],
  setAside: ReadonlySet<string>,
  terminal: Terminal,
): void {
  terminal.answer(
    {
      batches: all.filter(({ name }) => name !== undefined).map(jsonOf),
      missions: all.filter(({ name }) => name === undefined).flatMap(tasksJson),
      ...asideJson(setAside),
    },
    all.length + setAside.size > 0
      ? [...all.flatMap(linesOf), ...asideLines(setAside)]
      : "You have no open mission.",
    all.every(isComplete) && setAside.size === 0,
  );
}

function isComplete(followed: Followed): boolean {
  return !followed.isStopped && followed.joining.isWhole &&
    tasksJson(followed).every(({ outcome }) => outcome === "completed");
}

function jsonOf(followed: Followed): object {
  const { name, out, joining: { joined } } = followed;
  return { batch: name, out, tasks: tasksJson(followed), joined };
}

function tasksJson(
  { state, saved }: Followed,
): (ReturnType<typeof taskJson> & { wentWrong?: string[] })[] {
  return state.tasks.map(taskJson).map((task) => {
    const { notes: _, ...kept } = saved.get(task.mission) ?? {};
    return { ...task, ...kept };
  });
}

function linesOf(followed: Followed): string[] {
  const { name, out, joining, isStopped } = followed;
  const tasks = tasksJson(followed);
  const failed = tasks.filter(({ outcome }) => outcome !== null && outcome !== "completed");
  const done = tasks.filter(({ outcome }) => outcome === "completed").length;
  const again = name === undefined ? "follow --all" : `follow --batch ${name}`;
  return [
    `${name ?? "Outside batches"}: ${done} of ${counted(tasks.length, "task")} completed.`,
    ...failed.slice(0, SHOWN_FAILURES).map(({ id, outcome, wentWrong }) =>
      `  ${id}: ${outcome}. ${wentWrong?.at(-1) ?? ""}`
    ),
    ...failed.length > SHOWN_FAILURES ? [`  And ${failed.length - SHOWN_FAILURES} more.`] : [],
    ...done + failed.length > 0 ? [`Saved each task's outputs and receipt under ${out}`] : [],
    ...joining.lines,
    ...isStopped ? [`Stopped following. Carry on with: guildhall ${again}`] : [],
    ...name && failed.length > 0
      ? [`To post those that did not complete again: guildhall retry ${name}`]
      : [],
  ];
}
