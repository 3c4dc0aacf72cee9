import type { Agent } from "../../client/agent.ts";
import type { BatchState } from "../../client/hire/batch.ts";
import type { Files } from "../../client/hire/input_sources.ts";
import { prepare, type Prepared } from "../../client/hire/prepare.ts";
import { withStory } from "../../client/hire/repost.ts";
import { SharedInputs } from "../../client/hire/shared_inputs.ts";
import { withhold } from "../../client/work/withhold.ts";
import { GuildError, isRefusal, type Problem } from "../../protocol/errors.ts";
import { type BatchLabel, postIdOf } from "../../protocol/mission/batch_label.ts";
import type { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { diskFiles } from "../files/read_mission.ts";
import type { Repository } from "../files/repository.ts";
import type { Plan, PlannedTask } from "./plan.ts";
import type { Pool } from "./pool.ts";
import { labelsOf, missionOf, PATCH } from "./task_mission.ts";
import { whyNot } from "./task_results.ts";

export const CURE = "Mend what is listed, and run the command again. Nothing was spent.";
/** The scan's own cure is written for a mission file, which `hire` has none of. */
const SCAN_CURE = "Remove these and commit. If the hall's readers may see a file as it is, name " +
  "it from the repository's top with --waive, as in --waive setup.py. " +
  "A team's hall takes addresses and phone numbers if it is started with: " +
  "guildhall serve --private --scan secrets";
/** A mission file's fields, as the flags that set them. */
const FLAGS = new Map(Object.entries({
  ...{ title: "the task's first line", goal: "the task", brief: "the story of its last round" },
  ...{ inputs: "the repository", time: "--time", skills: "--skills", allow: "--allow" },
  ...{ run: "--test", setup: "--setup", fix: "--fix", hidden: "--hidden", score: "--score" },
  ...{ batch: "its id", scan: "--waive", outputs: "--test" },
}));

export interface Draft {
  readonly task: PlannedTask;
  readonly label: BatchLabel;
  readonly brief: string;
  prepared: Prepared;
}

export interface PostContext {
  readonly plan: Plan;
  readonly repository: Repository;
  readonly agent: Agent;
  readonly pool?: Pool;
  readonly aside: RolledBackMissions;
}

/** The missions that a plan calls for and the hall does not have yet. */
export class TaskPosts {
  readonly drafts: Draft[] = [];
  readonly #shared = new SharedInputs();
  readonly #files: Files;

  private constructor(private readonly context: PostContext) {
    const { plan: { repo, base, folder }, repository } = context;
    const disk = diskFiles(folder);
    this.#files = { open: (path) => path === repo ? repository.filesAt(base) : disk.open(path) };
  }

  /** Throws if a mission could not be posted. */
  static async due(context: PostContext, batch: BatchState): Promise<TaskPosts> {
    const { plan, agent, aside } = context;
    const posts = new TaskPosts(context);
    const known = new Map(batch.tasks.map((task) => [task.id, task]));
    for (const [index, task] of plan.tasks.entries()) {
      const { missions = [], earlier = [] } = known.get(task.id) ?? {};
      const posted = new Set(missions.map(({ label }) => postIdOf(label)));
      const labels = labelsOf(plan, index).filter((label) => !posted.has(postIdOf(label)));
      // Posted again, a lost mission would have the same id, and contradict its acknowledgement.
      if (labels.length === 0 || aside.tasksIn(plan.name).has(task.id)) continue;
      const last = [...earlier, ...missions].filter(({ label }) => label.round === task.round - 1);
      const why = await whyNot(agent, last).catch(aside.note);
      if (!why) continue;
      const story = why.map((line) => `- ${withhold(line, agent.scan)}`);
      const brief = story.length > 0 ? withStory("", story) : "";
      for (const label of labels) {
        const draft = { task, label, brief };
        posts.drafts.push({ ...draft, prepared: await posts.#prepare(draft) });
      }
    }
    return posts;
  }

  /** Each mission once, so that none is held in memory after it is posted. */
  *take(): Iterable<Prepared> {
    while (this.drafts.length > 0) yield this.drafts.shift()!.prepared;
  }

  /** The same missions, for tasks that only keep the suite green. */
  async keepGreen(drafts: readonly Draft[]): Promise<void> {
    for (const draft of drafts) {
      draft.prepared = await this.#prepare({ ...draft, task: { ...draft.task, fix: [] } });
    }
  }

  async #prepare({ task, label, brief }: Omit<Draft, "prepared">): Promise<Prepared> {
    const { plan, pool, agent: { scan } } = this.context;
    const mission = { ...missionOf(plan, task, brief), ...pool?.termsFor(label), batch: label };
    try {
      return await prepare(mission, this.#files, { scan, shared: this.#shared });
    } catch (error) {
      if (isRefusal(error, "unsafe_content")) {
        const { code, message, where, problems } = error;
        throw new GuildError(code, message, { where, problems, next: SCAN_CURE });
      }
      if (!isRefusal(error, "invalid_input") || !error.problems) throw error;
      const problems = error.problems.map((each) => ({ where: task.id, message: inFlags(each) }));
      throw new GuildError("invalid_input", "A task cannot be posted.", { problems, next: CURE });
    }
  }
}

/** A fault in a task's mission, put down to the flag that caused it. */
export function inFlags({ where, message }: Problem): string {
  const fields = where.replaceAll(PATCH, "").match(/\w+/g) ?? [];
  const flag = FLAGS.get(fields.findLast((field) => FLAGS.has(field)) ?? "") ?? where;
  return `${flag} ${message}`;
}
