import type { Agent } from "../../client/agent.ts";
import { witnessReceipt } from "../../client/log_witness.ts";
import { isOmissionNotice } from "../../client/work/omissions.ts";
import { isRefusal } from "../../protocol/errors.ts";
import type { BatchTask } from "../../protocol/mission/batch.ts";
import { receiptDigestOf } from "../../protocol/receipt/receipt.ts";
import type { TestsRule } from "../../protocol/rules/tests/rule.ts";
import type { RolledBackMissions } from "../batches/rolled_back_missions.ts";
import { branchNameOf } from "../files/branch_name.ts";
import type { Repository } from "../files/repository.ts";
import type { Home } from "../home/home.ts";
import type { MergeTask } from "./merge.ts";
import type { BatchFolder, Plan } from "./plan.ts";
import { PATCH } from "./task_mission.ts";
import { patchOf, resultOf, type TaskResult } from "./task_results.ts";

export interface BranchedResult extends TaskResult {
  readonly branch?: string;
  /** Why a task that completed has no branch, or what its branch lacks. */
  readonly warning?: string;
}

export interface Branching {
  readonly plan: Plan;
  readonly repository: Repository;
  readonly agent: Agent;
  readonly home: Home;
  readonly folder: BatchFolder;
  readonly aside: RolledBackMissions;
}

/** Turns each task that has ended into its result, and an accepted one into its branch. */
export class TaskBranches {
  readonly results = new Map<string, BranchedResult>();
  readonly #made = new Map<string, Omit<MergeTask, "tests">>();

  constructor(
    private readonly on: Branching,
    private readonly known: ReadonlyMap<string, string>,
  ) {}

  async settle(task: BatchTask): Promise<void> {
    const result = await resultOf(this.on.agent, task);
    const made = result.outcome === "completed" && await this.#branch(result);
    this.results.set(task.id, { ...result, ...made });
  }

  /** The tasks that have a branch, in the plan's order. */
  async toMerge(): Promise<MergeTask[]> {
    const tasks: MergeTask[] = [];
    for (const made of this.on.plan.tasks.flatMap(({ id }) => this.#made.get(id) ?? [])) {
      const { mission } = this.results.get(made.id)!.mission;
      const mirror = await this.on.agent.mirror(mission).catch(this.on.aside.note);
      if (!mirror) continue;
      const [posting, { read, readMany }, none] = [await mirror.posting(), mirror, new Map()];
      const role = posting.roles[0]!;
      const rule = role.outputs[0]!.rules.at(-1) as TestsRule;
      const job = { posting, role, read, readMany, earlier: none, delivered: none };
      tasks.push({ ...made, tests: { job, output: PATCH, rule } });
    }
    return tasks;
  }

  async #branch(
    { task, mission }: TaskResult,
  ): Promise<Pick<BranchedResult, "branch" | "warning">> {
    const { plan, repository, agent, home, folder } = this.on;
    const mirror = await agent.mirror(mission.mission);
    const { envelope } = await mirror.receipt();
    // Somebody else's hall could drop a receipt unseen, unless a kept checkpoint covers it.
    const warnings = plan.hall
      ? await witnessReceipt(agent.hall, agent.info.key, home, mirror.id, envelope)
      : [];
    const { title, goal } = await mirror.posting();
    const [branch, receipt] = [branchNameOf(plan.name, task.id), receiptDigestOf(envelope)];
    try {
      const { commit } = await repository.makeBranch({
        branch,
        base: plan.base,
        patch: await patchOf(mirror),
        subject: title,
        body: goal.startsWith(title) ? goal.slice(title.length) : goal,
        receipt,
        at: mission.closedAt!,
      });
      this.#made.set(task.id, { id: task.id, commit, receipt });
    } catch (error) {
      if (!isRefusal(error, "wrong_state")) throw error;
      return {
        warning: `${error.message} ${error.next.replace("apply ID", `apply ${mirror.id}`)}`,
      };
    }
    if (!this.known.has(task.id)) await folder.keepBranch(task.id, branch);
    const { messages } = await agent.hall.query("mission.get", { mission: mirror.id });
    const notice = messages.findLast(({ agent, text }) =>
      agent === mission.holder && isOmissionNotice(text)
    );
    return { branch, warning: [...warnings, notice?.text ?? []].flat().join("\n") || undefined };
  }
}
