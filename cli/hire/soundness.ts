import { inParallel } from "../../client/transport/in_parallel.ts";
import { counted, listed } from "../../protocol/rules/reasons.ts";
import { type BaselineReport, checkBaseline, unsound } from "../work/baseline_check.ts";
import type { LocalRunner } from "../work/runner.ts";
import type { PlannedTask } from "./plan.ts";
import { CURE, type Draft, inFlags, type TaskPosts } from "./task_posts.ts";

const SETUP_HINT = "The tests run on a fresh copy of HEAD, without ignored files such as " +
  'node_modules or .venv. Install what they need with --setup, as in --setup "npm ci".';

/** What the tests show for the tasks that share a rule. */
interface Surveyed extends BaselineReport {
  readonly tasks: readonly PlannedTask[];
}

/**
 * Runs the tests with no work done, and says what they show. A task that has none to fix becomes
 * one that keeps the suite green. Throws one refusal for all that are unsound.
 */
export async function expectSoundTasks(
  posts: TaskPosts,
  runner: LocalRunner,
  signal: AbortSignal,
): Promise<string[]> {
  const check = ({ prepared }: Draft): Promise<BaselineReport> =>
    checkBaseline(prepared, runner, { signal, fresh: true, kinds: ["tests"] });
  const survey = async (drafts: Draft[]): Promise<Surveyed> => {
    const tasks = drafts.map(({ task }) => task);
    const report = await check(drafts[0]!);
    const { fix, hidden } = tasks[0]!;
    if (fix || hidden || report.rules[0]?.toFix.length !== 0) return { ...report, tasks };
    await posts.keepGreen(drafts);
    return { ...await check(drafts[0]!), tasks };
  };

  const surveyed: Surveyed[] = [];
  for (const suite of grouped(posts.drafts, ["test", "setup"])) {
    const [first, ...rest] = grouped(suite, ["fix", "hidden", "score"]);
    const found = await survey(first!);
    // Tests that cannot run would take as long to say so for each task.
    const cannotRun = found.rules.length === 0 && !found.tasks[0]!.hidden;
    surveyed.push(cannotRun ? { ...found, tasks: suite.map(({ task }) => task) } : found);
    await inParallel(cannotRun ? [] : rest, runner.options.jobs ?? 1, async (drafts) => {
      surveyed.push(await survey(drafts));
    });
  }
  const faults = surveyed.flatMap(({ problems, tasks }) =>
    problems.map((problem) => ({ message: inFlags(problem), ids: tasks.map(({ id }) => id) }))
  );
  if (faults.length === 0) return linesOf(surveyed);
  const problems = [...Map.groupBy(faults, ({ message }) => message)].map(([message, alike]) => (
    { where: listed(alike.flatMap(({ ids }) => ids)), message }
  ));
  const mayLackSetup = surveyed.some(({ rules, tasks }) => rules.length === 0 && !tasks[0]!.setup);
  throw unsound(problems, mayLackSetup ? `${SETUP_HINT} ${CURE}` : CURE);
}

function grouped(drafts: readonly Draft[], fields: readonly (keyof PlannedTask)[]): Draft[][] {
  const keyOf = ({ task }: Draft): string => JSON.stringify(fields.map((field) => task[field]));
  return [...Map.groupBy(drafts, keyOf).values()];
}

function linesOf(surveyed: readonly Surveyed[]): string[] {
  const surveys = surveyed.map(({ rules, tasks }) => ({ ...rules[0]!, tasks }));
  const idsOf = (
    some: typeof surveys,
  ): string[] => [...new Set(some.flatMap(({ tasks }) => tasks.map(({ id }) => id)))];
  const toFix = new Set(surveys.flatMap(({ toFix }) => toFix));
  const flaky = [...new Set(surveys.flatMap(({ flaky }) => flaky))];
  const toKeep = Math.max(...surveys.map(({ toKeep }) => toKeep));
  const hidden = surveys.some(({ hidden }) => hidden > 0) ? ", besides the hidden ones" : "";
  const green = idsOf(
    surveys.filter(({ toFix, hidden, tasks }) => toFix.length + hidden === 0 && !tasks[0]!.score),
  );
  const unnamed = idsOf(surveys.filter(({ toFix, tasks }) => toFix.length > 0 && !tasks[0]!.fix));
  return [
    `Before any work, the tests show ${toFix.size} to fix and ${toKeep} to keep${hidden}.`,
    flaky.length > 0 && `Flaky, and so counting for nothing: ${listed(flaky)}.`,
    green.length > 0 &&
    `Warning: with no failing or hidden test, ${counted(green.length, "task")} can only be ` +
      `checked for keeping the suite green: ${listed(green)}.`,
    unnamed.length > 1 &&
    `Warning: each of ${unnamed.length} tasks must fix every test that fails under its command. ` +
      "To give each its own, add a column fix to the backlog.",
  ].filter((line) => line !== false);
}
