import { relative, resolve, sep } from "node:path";
import type { Opened } from "../../client/hire/input_sources.ts";
import { GuildError } from "../../protocol/errors.ts";
import type { Digest } from "../../protocol/trust/digest.ts";
import { RULES_VERSION } from "../../protocol/versions.ts";
import { expectBranchName } from "./branch_name.ts";
import { moveBranch, receiptsIn, tipOf } from "./git_branch.ts";
import { git, gitFailed, itemsOf, tryGit } from "./git_command.ts";
import {
  type Identities,
  identitiesIn,
  messageOf,
  type NewCommit,
  RECEIPT_TRAILER,
  writeCommit,
} from "./git_commit.ts";
import { GitTree, type PlacedPatch } from "./git_tree.ts";
import { entryAt, isWithin, realPath } from "./paths.ts";

export interface NewBranch {
  readonly branch: string;
  readonly base: string;
  /** One patch of the whole repository, or several that are applied in order. */
  readonly patch: Uint8Array | readonly PlacedPatch[];
  readonly subject: string;
  readonly body?: string;
  readonly receipt: Digest;
  /** The commit's time, in milliseconds. */
  readonly at: number;
}

export interface MadeBranch {
  /** False if the branch had the receipt's commit already. */
  readonly made: boolean;
  readonly commit: string;
}

/** The user's repository. Nothing here touches its working tree, its index or its current branch. */
export class Repository {
  #identities?: Identities;
  #tree?: { readonly commit: string; readonly tree: Promise<GitTree> };

  private constructor(readonly root: string) {}

  /** The whole repository that `dir` lies in. Throws `invalid_input` unless it has a commit. */
  static async open(dir: string): Promise<Repository> {
    const refuse = (message: string, next: string): GuildError =>
      new GuildError("invalid_input", message, { where: dir, next });
    const cure = "Run this inside a git repository, or name one with --repo DIR.";
    const folder = realPath(dir);
    if (!entryAt(folder)?.isDirectory) throw refuse(`There is no folder ${dir}.`, cure);
    const top = await tryGit(folder, ["rev-parse", "--show-toplevel"]);
    if (top.code !== 0) {
      const why = top.said.includes("not a git repository") ? "" : ` Git says: ${top.said}`;
      throw refuse(`${folder} is not in the working tree of a git repository.${why}`, cure);
    }
    const repository = new Repository(realPath(top.text));
    if (await repository.has("HEAD")) return repository;
    throw refuse(
      `The repository ${repository.root} has no commit yet.`,
      "Commit the files that the work starts from: git add -A && git commit",
    );
  }

  async head(): Promise<string> {
    return (await git(this.root, ["rev-parse", "--verify", "HEAD^{commit}"])).text;
  }

  async has(commit: string): Promise<boolean> {
    // With no protocol allowed, a partial clone does not go and fetch it.
    const variables = { GIT_ALLOW_PROTOCOL: "" };
    const args = ["cat-file", "-e", `${commit}^{commit}`];
    return (await tryGit(this.root, args, { variables })).code === 0;
  }

  /** The changed and the untracked paths. A wholly untracked folder is one, ending in "/". */
  async uncommitted(): Promise<string[]> {
    const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal"];
    return [...new Set(itemsOf(await git(this.root, args)).map((line) => line.slice(3)))];
  }

  /** Whether `commit` holds anything at or under a path of this machine. */
  async tracks(commit: string, absolutePath: string): Promise<boolean> {
    // The path may be a link that the commit holds, or lead through one to what it holds.
    const ways = [resolve(absolutePath), realPath(absolutePath)]
      .filter((path) => isWithin(this.root, path))
      .map((path) => relative(this.root, path).replaceAll(sep, "/") || ".");
    return ways.length > 0 &&
      (await git(this.root, ["ls-tree", commit, "--", ...ways])).text !== "";
  }

  /** The commit's tree, as a folder named `repo`. Throws `too_large`. */
  async filesAt(commit: string): Promise<Opened> {
    return await (await this.treeAt(commit)).open("repo");
  }

  /** `commit` is a full id. The last tree is kept, since a batch's tasks share theirs. */
  treeAt(commit: string): Promise<GitTree> {
    if (this.#tree?.commit !== commit) {
      this.#tree = { commit, tree: GitTree.of(this.root, commit) };
      this.#tree.tree.catch(() => this.#tree = undefined);
    }
    return this.#tree.tree;
  }

  /** Stores a commit by the user, and moves no branch. */
  async commit(commit: NewCommit): Promise<string> {
    this.#identities ??= await identitiesIn(this.root);
    return await writeCommit(this.root, this.#identities, commit);
  }

  /**
   * Makes a branch of one commit on `base`, whole or not at all. Throws `wrong_state` if the patch
   * does not apply, or if the name is taken by a branch that lacks this receipt's commit.
   */
  async makeBranch(wanted: NewBranch): Promise<MadeBranch> {
    const { branch, base, patch, subject, body, receipt, at } = wanted;
    expectBranchName(branch);
    const before = await this.#madeAlready(branch, receipt);
    if (before) return before;
    const patches = patch instanceof Uint8Array
      ? [{ bytes: patch, within: "", version: RULES_VERSION }]
      : patch;
    const changes = await (await this.treeAt(base)).changesOf(patches);
    const message = messageOf(subject, body, receipt);
    const commit = await this.commit({ parent: base, changes, message, at });
    const moved = await moveBranch(this.root, branch, { to: commit });
    if (moved.code === 0) return { made: true, commit };
    const meanwhile = await this.#madeAlready(branch, receipt);
    if (meanwhile) return meanwhile;
    await this.expectRoomFor(branch);
    throw gitFailed(this.root, "update-ref", moved);
  }

  /** Throws `wrong_state` if a branch stands where git needs a folder for `branch`, or the reverse. */
  async expectRoomFor(branch: string): Promise<void> {
    const args = ["for-each-ref", "--format=%(refname:lstrip=2)"];
    const { text } = await git(this.root, [...args, `refs/heads/${branch.split("/")[0]}`]);
    const other = text.split("\n")
      .find((name) => branch.startsWith(`${name}/`) || name.startsWith(`${branch}/`));
    if (other === undefined) return;
    throw new GuildError("wrong_state", `Git cannot have a branch ${branch} beside ${other}.`, {
      where: branch,
      next: `Choose another name, or rename ${other} with git branch -m.`,
    });
  }

  async #madeAlready(branch: string, receipt: Digest): Promise<MadeBranch | undefined> {
    const tip = await tipOf(this.root, branch);
    if (tip === undefined) return undefined;
    const search = ["-1", "--basic-regexp", `--grep=^${RECEIPT_TRAILER}: ${receipt}`, tip];
    const commit = (await receiptsIn(this.root, search)).get(receipt);
    if (commit) return { made: false, commit };
    throw new GuildError("wrong_state", `The branch ${branch} exists, and holds other work.`, {
      where: branch,
      next: "It is left as it is. Rename it with git branch -m and run the same command again, " +
        "or give the patch another branch with guildhall apply ID --branch NAME.",
    });
  }
}
