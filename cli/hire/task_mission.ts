import { pathToFileURL } from "node:url";
import { LIMITS } from "../../protocol/limits.ts";
import type { BatchLabel } from "../../protocol/mission/batch_label.ts";
import { clip } from "../../protocol/rules/reasons.ts";
import { HIT_KINDS } from "../../protocol/safety/hit.ts";
import { formatDuration } from "../../protocol/text/duration.ts";
import type { Plan, PlannedTask } from "./plan.ts";

const ROLE = "coder";
export const PATCH = "fix.patch";
export const DEFAULT_SKILLS = ["code"];
export const DEFAULT_TIME_MS = 3_600_000;

/** On the own hall nothing expires while a batch is stopped. Its helpers keep `--time` themselves. */
const NEVER = formatDuration(LIMITS.longestWaitMs);
const OWN_TIME = { recruit: NEVER, sign: NEVER, work: NEVER, check: NEVER };

function titleOf({ task }: PlannedTask): string {
  return clip(task.split(/[\r\n]/)[0]!.trim(), LIMITS.titleChars);
}

/** A task's mission, as a mission file holds it. */
export function missionOf(plan: Plan, task: PlannedTask, brief = ""): Record<string, unknown> {
  const { hall, repo, base, flags } = plan;
  const { test: run, setup, fix, hidden, score, allow, entries } = task;
  const rules = [{ rule: "patch", allow }, { rule: "tests", run, setup, fix, hidden, score }];
  const work = formatDuration(flags.time ?? DEFAULT_TIME_MS);
  const mission = {
    title: titleOf(task),
    goal: task.task,
    // Helpers here can clone, which keeps a repository of any size out of the hall.
    inputs: [{
      name: "repo",
      ...hall ? { path: repo } : { git: pathToFileURL(repo), commit: base },
    }],
    scan: flags.waive && { allow: flags.waive.map((path) => ({ path, kinds: HIT_KINDS })) },
    presign: true,
    // With more, a task that a team of two fails would stay open for a third. `retry` asks again.
    replacements: entries > 1 ? 0 : 1,
    time: hall ? { sign: "5m", work, alive: "5m" } : OWN_TIME,
    roles: {
      [ROLE]: {
        skills: flags.skills ?? DEFAULT_SKILLS,
        brief: brief || undefined,
        outputs: { [PATCH]: rules },
      },
    },
  };
  return JSON.parse(JSON.stringify(mission));
}

/** The labels of the missions that a task's round consists of. */
export function labelsOf({ name, base, tasks }: Plan, index: number): BatchLabel[] {
  const { id: task, round, entries } = tasks[index]!;
  const label = { name, task, index, round, base };
  return entries === 1
    ? [label]
    : Array.from({ length: entries }, (_, at) => ({ ...label, entry: at + 1 }));
}
