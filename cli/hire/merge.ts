import { GuildError } from "../../protocol/errors.ts";
import { listed } from "../../protocol/rules/reasons.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import { expectBranchName } from "../files/branch_name.ts";
import { moveBranch, receiptsIn, tipOf } from "../files/git_branch.ts";
import { git, gitFailed, itemsOf, tryGit } from "../files/git_command.ts";
import { GitTree } from "../files/git_tree.ts";
import type { Repository } from "../files/repository.ts";
import type { Tester, TestsCase } from "../testing/tester.ts";
import type { Changes } from "../testing/tree.ts";
import { Obstacle } from "../work/obstacle.ts";
import { BranchTests } from "./branch_tests.ts";

/** The first git that can merge with no working tree. */
const LEAST_GIT = { major: 2, minor: 38 } as const;

export interface MergeTask {
  readonly id: string;
  /** The one that `makeBranch` gave. */
  readonly commit: string;
  readonly receipt: Digest;
  readonly tests: TestsCase;
}

export interface MergePlan {
  readonly repository: Repository;
  readonly branch: string;
  /** The commit that every task's inputs are of. */
  readonly base: string;
  readonly tasks: readonly MergeTask[];
  readonly tester: Tester;
  readonly signal: AbortSignal;
  report(line: string): void;
}

export interface LeftTask {
  readonly id: string;
  readonly why: "conflict" | "breaks";
  readonly message: string;
}

export interface Merged {
  readonly branch: string;
  readonly commit: string;
  /** The tasks that are on the branch, by this call or an earlier one. */
  readonly merged: string[];
  readonly left: LeftTask[];
}

/** Throws unless tasks can be merged into `branch`. With `base`, its history is checked too. */
export async function expectMergeable(
  repository: Repository,
  branch: string,
  base?: string,
): Promise<void> {
  const { root } = repository;
  expectBranchName(branch);
  const { text } = await git(root, ["version"]);
  const [major = 0, minor = 0] = text.match(/\d+/g)?.map(Number) ?? [];
  if ((major - LEAST_GIT.major || minor - LEAST_GIT.minor) < 0) {
    const least = `${LEAST_GIT.major}.${LEAST_GIT.minor}`;
    throw new GuildError("invalid_input", `Merging needs git ${least}, and this is ${text}.`, {
      next: "Upgrade git, or leave --merge out and merge the tasks' branches yourself.",
    });
  }
  await repository.expectRoomFor(branch);
  await expectNotCheckedOut(root, branch);
  if (base !== undefined) await startOf(root, branch, base);
}

/**
 * Stacks the tasks' commits on `branch` in order, and leaves out those that conflict or break a
 * test. The branch moves forward after each, so a call that was stopped is resumed by the next.
 */
export async function mergeTasks(plan: MergePlan): Promise<Merged> {
  await expectMergeable(plan.repository, plan.branch);
  try {
    return await stack(plan);
  } catch (error) {
    plan.signal.throwIfAborted();
    if (!(error instanceof Obstacle)) throw error;
    const message = [`Merging into ${plan.branch} stopped: ${error.message}`, ...error.details];
    throw new GuildError("wrong_state", message.join("\n"), {
      next: "What was merged so far is kept. Mend that, and run the same command again.",
    });
  }
}

async function stack(plan: MergePlan): Promise<Merged> {
  const { repository, branch, base, tasks, tester, signal, report } = plan;
  const { root } = repository;
  let { tip, commit } = await startOf(root, branch, base);
  const advance = async (to: string): Promise<void> => {
    await expectNotCheckedOut(root, branch);
    const moved = await moveBranch(root, branch, { from: tip, to });
    if (moved.code === 0) tip = commit = to;
    else if (await tipOf(root, branch) === tip) throw gitFailed(root, "update-ref", moved);
    else {
      throw new GuildError("wrong_state", `The branch ${branch} was moved during the merge.`, {
        next: "Nothing was overwritten. Run the same command again to go on from where it is.",
      });
    }
  };
  const baseTree = await repository.treeAt(base);
  let tree = await GitTree.of(root, commit);
  let before: Changes = await tree.changesSince(baseTree);
  const receipts = await receiptsIn(root, [`${base}..${commit}`]);
  const merged = new Set(tasks.filter(({ receipt }) => receipts.has(receipt)));
  const due = tasks.filter((task) => !merged.has(task));
  const tests = new BranchTests(tester, signal);
  if (due.length > 0) { for (const task of merged) await tests.resume(task, before); }

  const left: LeftTask[] = [];
  for (const task of due) {
    signal.throwIfAborted();
    const leave = (why: LeftTask["why"], message: string): void => {
      left.push({ id: task.id, why, message });
      report(`${task.id} is left out of ${branch}. ${message}`);
    };
    const { text } = await git(root, ["cat-file", "commit", task.commit]);
    if (text.split("\n")[1] !== `parent ${base}`) {
      // Merging it would bring along all that it was rebased on.
      leave("conflict", "Its commit was rebased since it was accepted. Merge its branch yourself.");
      continue;
    }
    const message = `${text.slice(text.indexOf("\n\n") + 2)}\n`;
    const { id, conflicts } = await mergeTrees(root, commit, task.commit);
    if (conflicts) {
      const theirs = await receiptsIn(root, [`${base}..${commit}`], conflicts);
      const others = await rivalsOf(root, task, tasks.filter(({ receipt }) => theirs.has(receipt)));
      const whom = others.length > 0
        ? `task ${others.join(", task ")}`
        : `the commits of ${branch}`;
      const where = conflicts.length > 0 ? ` in ${listed(conflicts)}` : "";
      leave("conflict", `It conflicts with ${whom}${where}.`);
      continue;
    }
    const next = await GitTree.of(root, id);
    const after = await next.changesSince(baseTree);
    const alone = async (): Promise<Changes> =>
      await (await GitTree.of(root, task.commit)).changesSince(baseTree);
    const fault = await tests.tryStep(task, { before, after, alone });
    if (fault !== undefined) {
      leave("breaks", fault);
      continue;
    }
    const changes = await next.changesSince(tree);
    await advance(await repository.commit({ parent: commit, changes, message, at: Date.now() }));
    [tree, before] = [next, after];
    merged.add(task);
    report(`${task.id} is merged into ${branch}, and the tests pass.`);
  }
  if (tip === undefined) await advance(commit);
  const ids = tasks.filter((task) => merged.has(task)).map(({ id }) => id);
  return { branch, commit: tip!, merged: ids, left };
}

/** Where the branch is, if anywhere, and the commit to build on: the later of that and `base`. */
async function startOf(
  root: string,
  branch: string,
  base: string,
): Promise<{ tip?: string; commit: string }> {
  const tip = await tipOf(root, branch);
  if (tip === undefined) return { commit: base };
  const { text: common } = await tryGit(root, ["merge-base", tip, base]);
  if (common === base) return { tip, commit: tip };
  if (common === tip) return { tip, commit: base };
  const message = `The branch ${branch} has diverged from ${base.slice(0, 12)}, which the tasks ` +
    "start from.";
  throw new GuildError("wrong_state", message, {
    where: branch,
    next: "Name a new branch, or first merge that commit into this one.",
  });
}

async function expectNotCheckedOut(root: string, branch: string): Promise<void> {
  const lines = itemsOf(await git(root, ["worktree", "list", "--porcelain", "-z"]));
  const at = lines.indexOf(`branch refs/heads/${branch}`);
  if (at < 0) return;
  const folder = lines.slice(0, at).findLast((line) => line.startsWith("worktree "))!.slice(9);
  throw new GuildError("wrong_state", `The branch ${branch} is checked out in ${folder}.`, {
    where: branch,
    next:
      "Moving it would leave those files behind. Name a new branch, or switch to another there.",
  });
}

/** Of the tasks that changed the same files, those that conflict with `task` by themselves, or all. */
async function rivalsOf(root: string, task: MergeTask, near: MergeTask[]): Promise<string[]> {
  const rivals: MergeTask[] = [];
  for (const other of near) {
    if ((await mergeTrees(root, other.commit, task.commit)).conflicts) rivals.push(other);
  }
  return (rivals.length > 0 ? rivals : near).map(({ id }) => id);
}

/** A three-way merge in git's objects alone. It gives a tree, or the paths that conflict. */
async function mergeTrees(
  root: string,
  ours: string,
  theirs: string,
): Promise<{ id: string; conflicts?: string[] }> {
  const args = ["merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", ours, theirs];
  const output = await tryGit(root, args);
  const [id, ...paths] = itemsOf(output);
  if (id === undefined || output.code > 1) throw gitFailed(root, "merge-tree", output);
  // A file that stands where the other side has a folder is named with its commit.
  const conflicts = paths.map((path) => path.replace(/~[0-9a-f]{40,64}$/, ""));
  return output.code === 0 ? { id } : { id, conflicts };
}
