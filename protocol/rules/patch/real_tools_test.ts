// Whatever `git` and `diff` write for two trees, applying it to the first must give the second.
import assert from "node:assert/strict";
import { run, toolTest, type Tree } from "../../../tests/support/random_trees.ts";
import { applyPatch } from "./apply.ts";
import { fromByteString, toByteString } from "./lines.ts";

async function patched(tree: Tree, patch: Uint8Array): Promise<Tree> {
  const result = await applyPatch(patch, {
    paths: [...tree.keys()],
    has: (path) => tree.has(path),
    read: (path) => Promise.resolve(fromByteString(tree.get(path)!.text)),
  });
  if (!result.ok) {
    assert.equal(
      result.code,
      "empty_patch",
      `${result.reasons[0]?.message}\n${toByteString(patch)}`,
    );
    return tree;
  }
  const after = new Map(tree);
  for (const [path, change] of result.changes) {
    if (change.kind === "deleted") after.delete(path);
    else {
      const executable = change.executable ?? tree.get(change.origin!)!.executable;
      after.set(path, { text: toByteString(change.bytes), executable });
    }
  }
  return after;
}

toolTest("what git diff and git format-patch write is applied exactly", 12, async (root, trees) => {
  const git = (...args: string[]): Uint8Array =>
    run(root, "git", [
      "--git-dir=repo",
      "-c",
      "user.name=A",
      "-c",
      "user.email=a@example.com",
      ...args,
    ]);
  git("init", "--bare", "--template=");
  for (const index of trees.keys()) {
    git(`--work-tree=${index}`, "add", "--all");
    git(
      `--work-tree=${index}`,
      "commit",
      "--allow-empty",
      "-m",
      "Change it\n\nOnly in Safari: a gap\n- a list\n--- a rule\n+ more",
    );
  }
  for (
    const args of [
      ["diff", "HEAD~2", "HEAD"],
      ["diff", "-U0", "-C", "--find-copies-harder", "HEAD~2", "HEAD"],
      [
        "-c",
        "core.quotePath=false",
        "diff",
        "--no-renames",
        "--src-prefix=i/",
        "--dst-prefix=w/",
        "HEAD~2",
        "HEAD",
      ],
      ["format-patch", "--stdout", "-C", "--find-copies-harder", "HEAD~2"],
    ]
  ) assert.deepEqual(await patched(trees[0]!, git(...args)), trees[2], args.join(" "));
});

toolTest("what diff -ruN writes is applied exactly, in any time zone", 25, async (root, trees) => {
  // `diff` shows neither modes, nor the coming and going of an empty file.
  const texts = (tree: Tree): Map<string, string> =>
    new Map(
      [...tree].filter(([, { text }]) => text !== "").map(([path, { text }]) => [path, text]),
    );
  for (const [flags, zone] of [["-ruN", "UTC"], ["-rNU0", "EST5"], ["-ruN", "IST-5:30"]]) {
    const after = await patched(trees[0]!, run(root, "diff", [flags!, "0", "2"], zone));
    assert.deepEqual(texts(after), texts(trees[2]!));
    for (const path of texts(trees[0]!).keys()) assert.equal(after.has(path), trees[2]!.has(path));
  }
});
