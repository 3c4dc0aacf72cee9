// Whatever `git` and `diff` write for two trees, applying it to the first must give the second.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { applyPatch } from "./apply.ts";
import { fromByteString, toByteString } from "./lines.ts";

interface File {
  readonly text: string;
  readonly executable: boolean;
}
type Tree = ReadonlyMap<string, File>;

const PATHS = [
  "a",
  "b/a",
  "main.c",
  "src/deep/x.ts",
  "two words.txt",
  "x b/y b/z",
  'say "hi"',
  "día/文.md",
  "-dash",
  "__proto__",
];
// Lines that look like a diff's own, bytes that are not UTF-8, and both kinds of line end.
const LINES = [
  "a\n",
  "\n",
  "a\r\n",
  "\r\n",
  "-- x\n",
  "++ x\n",
  "- \n",
  "@@ -1 +1 @@\n",
  "\\ x\n",
  "caf\xe9\n",
  "x\ry\n",
];

const line = fc.oneof(fc.constantFrom(...LINES), fc.nat(99).map((number) => `line ${number}\n`));
const step = fc.record({
  action: fc.constantFrom(
    "write",
    "write",
    "edit",
    "edit",
    "edit",
    "rename",
    "copy",
    "delete",
    "chmod",
  ),
  path: fc.constantFrom(...PATHS),
  source: fc.nat(),
  at: fc.nat(30),
  cut: fc.nat(3),
  lines: fc.array(line, { maxLength: 25, size: "max" }),
  ending: fc.constantFrom("", "", "no newline"),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

function advance(before: Tree, steps: readonly Step[]): Tree {
  const tree = new Map(before);
  for (const { action, path, source, at, cut, lines, ending } of steps) {
    const [from, file] = [...tree][source % tree.size] ?? [];
    if (action === "write" || from === undefined || file === undefined) {
      tree.set(path, { text: lines.join("") + ending, executable: false });
    } else if (action === "edit") {
      const edited = file.text.split(/(?<=\n)/).toSpliced(at, cut, ...lines.slice(0, 2));
      tree.set(from, { ...file, text: edited.join("") + ending });
    } else if (action === "chmod") {
      tree.set(from, { ...file, executable: !file.executable });
    } else {
      if (action !== "copy") tree.delete(from);
      if (action !== "delete") tree.set(path, file);
    }
  }
  return tree;
}

/** A first tree, and the trees that follow it. */
const history = fc.array(fc.array(step, { minLength: 3, maxLength: 8 }), {
  minLength: 3,
  maxLength: 3,
})
  .map((commits) =>
    commits.map((_, index) => commits.slice(0, index + 1).reduce(advance, new Map()))
  );

function lay(folder: string, tree: Tree): void {
  Deno.mkdirSync(folder);
  for (const [path, { text, executable }] of tree) {
    Deno.mkdirSync(`${folder}/${path}`.replace(/\/[^/]*$/, ""), { recursive: true });
    Deno.writeFileSync(`${folder}/${path}`, fromByteString(text), {
      mode: executable ? 0o755 : 0o644,
    });
  }
}

function run(cwd: string, command: string, args: string[], zone = "UTC"): Uint8Array {
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1", LC_ALL: "C", TZ: zone };
  const { code, stdout, stderr } = new Deno.Command(command, {
    cwd,
    args,
    clearEnv: true,
    env: { ...env, PATH: Deno.env.get("PATH") ?? "" },
  }).outputSync();
  assert.ok(code <= (command === "diff" ? 1 : 0), toByteString(stderr));
  return stdout;
}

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

function toolTest(
  name: string,
  numRuns: number,
  test: (root: string, trees: Tree[]) => Promise<void>,
): void {
  Deno.test({ name, ignore: Deno.build.os === "windows" }, () =>
    fc.assert(
      fc.asyncProperty(history, async (trees) => {
        const root = Deno.makeTempDirSync();
        try {
          trees.forEach((tree, index) => lay(`${root}/${index}`, tree));
          await test(root, trees);
        } finally {
          Deno.removeSync(root, { recursive: true });
        }
      }),
      { seed: 20261225, numRuns, endOnFailure: true },
    ));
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
