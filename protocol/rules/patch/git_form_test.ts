// Whatever version 2 passes, real `git apply` must make the same tree of. Whatever the rule reads
// at all, `inGitForm` must turn into such a patch.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { lay, run, toolTest } from "../../../tests/support/random_trees.ts";
import { utf16 } from "../../../tests/support/rule_trial.ts";
import { applyParsed, applyPatch } from "./apply.ts";
import { encodeBinary } from "./binary.ts";
import { inGitForm } from "./git_form.ts";
import { fromByteString, toByteString } from "./lines.ts";
import { parsePatch } from "./parse.ts";

const text = (text) => ({ text, executable: false });

function viewOf(tree) {
  const where = (field) => new Set([...tree.keys()].filter((path) => tree.get(path)[field]));
  return {
    paths: [...tree.keys()],
    links: where("link"),
    executables: where("executable"),
    has: (path) => tree.has(path),
    read: (path) => Promise.resolve(fromByteString(tree.get(path).text)),
  };
}

function changed(tree, { changes }) {
  const after = new Map(tree);
  for (const [path, { kind, bytes, link, executable, origin }] of changes) {
    if (kind === "deleted") after.delete(path);
    else {
      after.set(path, {
        text: toByteString(bytes),
        executable: executable ?? tree.get(origin).executable,
        ...link && { link },
      });
    }
  }
  return after;
}

function readTree(root, prefix = "") {
  return [...Deno.readDirSync(`${root}/${prefix}`)].flatMap(({ name, isDirectory, isSymlink }) => {
    const [path, file] = [prefix + name, `${root}/${prefix}${name}`];
    if (isDirectory) return readTree(root, `${path}/`);
    if (isSymlink) return [[path, { ...text(Deno.readLinkSync(file)), link: true }]];
    const executable = (Deno.statSync(file).mode & 0o100) !== 0;
    return [[path, { text: toByteString(Deno.readFileSync(file)), executable }]];
  });
}

function gitApplied(tree, patch) {
  const root = Deno.makeTempDirSync();
  try {
    lay(`${root}/tree`, tree);
    Deno.writeFileSync(`${root}/patch`, patch);
    run(`${root}/tree`, "git", ["apply", "../patch"]);
    return new Map(readTree(`${root}/tree`));
  } finally {
    Deno.removeSync(root, { recursive: true });
  }
}

/** Holds one patch to the claims above. Says whether it was "kept", "mended" or "unread". */
async function holdToGit(tree, patch) {
  const [view, bytes] = [viewOf(tree), fromByteString(patch)];
  const parsed = parsePatch(bytes, undefined, 2);
  const meant = parsed.ok ? await applyParsed(parsed, view) : parsed;
  if (!meant.ok) return "unread";
  const formed = await inGitForm(bytes, view, 2);
  try {
    const strict = await applyPatch(bytes, view, 2);
    assert.equal(formed === bytes, strict.ok, strict.reasons?.[0].message);
    assert.deepEqual(changed(tree, await applyPatch(formed, view, 2)), changed(tree, meant));
    assert.deepEqual(gitApplied(tree, formed), changed(tree, meant));
    // In a squashed series, each copy of a changed file repeats the change.
    if (parsed.commits.length === 1) {
      assert.ok(parsePatch(formed, undefined, 2).changedLines <= parsed.changedLines);
    }
    if (!meant.steps.some(({ old }) => old.link) && (await applyPatch(bytes, view, 1)).ok) {
      assert.deepEqual(await inGitForm(bytes, view, 1), formed);
      assert.ok((await applyPatch(formed, view, 1)).ok);
    }
  } catch (error) {
    throw new Error(`${patch}\n=== became ===\n${toByteString(formed)}\n=== ${error.message}`);
  }
  return formed === bytes ? "kept" : "mended";
}

const SLIPS = [
  (patch) => patch.trimEnd(),
  (patch) => patch.replaceAll(/\r?\n/g, "\r\n"),
  (patch) => `\xef\xbb\xbf${patch}`,
  (patch) =>
    patch.replaceAll(/^@@ -(\d+)(\S*) \+(\d+)/gm, (_, a, n, b) => `@@ -${+a + 2}${n} +${+b + 2}`),
  (patch) => patch.replaceAll(/^@@ -\d+(\S*) \+\d+/gm, "@@ -1$1 +1"),
  (patch) => patch.replaceAll(/^(index|new file mode|deleted file mode) .*\n/gm, ""),
  (patch) => patch.replaceAll(/^(diff --git|index|old mode) .*\n/gm, ""),
  (patch) => patch.replaceAll(/^old mode .*\n/gm, "").replaceAll(/^\\ No.*/gm, "\\"),
  (patch) => patch.replaceAll(/^ (\r?\n)/gm, "$1").replaceAll("\t\n", "\n"),
];

toolTest(
  "git applies whatever the rule reads, once it is in git's form",
  3,
  async (root, trees) => {
    const author = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
    const git = (...args) => toByteString(run(root, "git", ["--git-dir=repo", ...author, ...args]));
    git("init", "--bare", "--template=");
    for (const index of trees.keys()) {
      git(`--work-tree=${index}`, "add", "--all");
      git(`--work-tree=${index}`, "commit", "--allow-empty", "-m", "Change it");
    }
    const diff = (...flags) => git("diff", "--binary", ...flags, "HEAD~2", "HEAD");
    const plain = diff("-C", "--find-copies-harder");
    if (plain === "") return;
    assert.equal(await holdToGit(trees[0], plain), "kept", plain);
    assert.deepEqual(
      changed(trees[0], await applyPatch(fromByteString(plain), viewOf(trees[0]), 2)),
      trees[2],
    );
    const series = git("format-patch", "--stdout", "-C", "HEAD~2");
    const others = [series, diff("-U0"), diff("--no-prefix"), diff("-U1", "--no-renames")];
    for (const patch of others) await holdToGit(trees[0], patch);
    for (const slip of SLIPS) {
      for (const patch of [plain, series]) await holdToGit(trees[0], slip(patch));
    }
  },
  { anyKind: true },
);

toolTest("git applies what diff writes, once it is in git's form", 3, async (root, trees) => {
  for (const flags of ["-ruN", "-rNU0"]) {
    const patch = toByteString(run(root, "diff", [flags, "0", "2"]));
    const outcome = await holdToGit(trees[0], patch);
    if (flags === "-ruN" && patch !== "") assert.equal(outcome, "kept", patch);
    for (const slip of SLIPS.slice(0, 3)) await holdToGit(trees[0], slip(patch));
  }
});

const TREE = new Map([
  ["src/m", text("1\n2\n3\n4\n5\n")],
  ["twice", text("x\ny\nk\nl\nm\nx\ny\n")],
  ["dos", text("1\r\n\r\n3\r\n")],
  ["empty", text("")],
  ["link", { ...text("src"), link: true }],
]);
const HUNK = "@@ -2,3 +2,3 @@\n 2\n-3\n+three\n 4\n";
const NAMES = "--- a/src/m\n+++ b/src/m\n";
const GIT = "diff --git a/src/m b/src/m\n";
const NEW = "@@ -0,0 +1 @@\n+n\n";
const commit = (patch) => `From ${"0".repeat(40)} Mon Sep 17 00:00:00 2001\nSubject: x\n\n${patch}`;
const rename = (from, to) => `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`;

for (
  const [name, patch] of Object.entries({
    "no last newline": (NAMES + HUNK).trimEnd(),
    "CRLF line ends": (GIT + NAMES + HUNK).replaceAll("\n", "\r\n"),
    "CRLF line ends, for a CRLF file":
      "--- a/dos\r\n+++ b/dos\r\n@@ -1,3 +1,3 @@\r\n-1\r\n+one\r\n\r\n 3\r\n",
    "no prefixes": `--- src/m\n+++ src/m\n${HUNK}`,
    "a backup's name": `--- src/m.orig\n+++ src/m\n${HUNK}`,
    "no context": `${NAMES}@@ -3 +3 @@\n-3\n+three\n`,
    "an insertion with no context": `${NAMES}@@ -1,0 +2 @@\n+new\n`,
    "a hunk wrongly at line 1": NAMES + HUNK.replace("-2,3 +2,3", "-1,3 +1,3"),
    "a hunk that git would put earlier":
      "--- a/twice\n+++ b/twice\n@@ -3,2 +3,2 @@\n-k\n+K\n l\n@@ -2,2 +2,2 @@\n-x\n+X\n y\n",
    "a hunk that changes nothing": `${NAMES}@@ -1 +1 @@\n 1\n${HUNK}`,
    "a section that changes nothing": `diff --git a/dos b/dos\n${GIT}${NAMES}${HUNK}`,
    "no new file mode": `diff --git a/n b/n\n--- /dev/null\n+++ b/n\n${NEW}`,
    "no old mode": `${GIT}new mode 100755\n`,
    "a short marker": `--- /dev/null\n+++ b/n\n${NEW}\\\n`,
    "an epoch with no zone":
      "--- a/src/m\n+++ b/src/m\t1970-01-01 00:00:00\n@@ -1,5 +0,0 @@\n-1\n-2\n-3\n-4\n-5\n",
    "an epoch on a file that stays": `--- a/src/m\t1970-01-01 00:00:00 +0000\n+++ b/src/m\n${HUNK}`,
    "a name that ends like a date": `--- /dev/null\n+++ b/log 2024-01-31\n${NEW}`,
    "words before a date": `--- /dev/null\n+++ b/n\tsaved 2024-01-31 10:00:00 +0000\n${NEW}`,
    "a quoted /dev/null":
      `diff --git a/n b/n\nnew file mode 100644\n--- "/dev/null"\n+++ b/n\n${NEW}`,
    "an edit and then a rename": commit(GIT + NAMES + HUNK) + commit(rename("src/m", "n")),
    "two renames in a row": rename("src/m", "n") + rename("n", "o"),
    "a file made and then deleted":
      `--- /dev/null\n+++ b/n\n${NEW}--- a/n\n+++ /dev/null\n@@ -1 +0,0 @@\n-n\n${NAMES}${HUNK}`,
    "a folder where a renamed link was": `${
      rename("link", "other")
    }diff --git a/link/n b/link/n\nnew file mode 100644\n`,
  })
) {
  Deno.test(`a patch with ${name} fails version 2, and is mended`, async () => {
    const { code, reasons } = await applyPatch(fromByteString(patch), viewOf(TREE), 2);
    assert.equal(code, "not_git_form", reasons?.[0].message);
    assert.equal(await holdToGit(TREE, patch), "mended");
  });
}

Deno.test("what git takes stays byte for byte", async () => {
  for (
    const patch of [
      `Some words.\n${NAMES}${HUNK}`,
      NAMES + HUNK.replace("-2,3 +2,3", "-40,3 +40,3"),
      `--- a/empty\n+++ b/empty\n${NEW}--- a/n\n+++ b/n\n${NEW}`,
      rename("src/m", "dos") + rename("dos", "src/m"),
    ]
  ) assert.equal(await holdToGit(TREE, patch), "kept", patch);
});

Deno.test("with no tree, a patch from PowerShell is mended by its text alone", async () => {
  const saved = `--- src/m\n+++ src/m\n${HUNK}`.replaceAll("\n", "\r\n");
  for (const order of ["le", "be"]) {
    const formed = await inGitForm(utf16(saved, order, true), undefined, 1);
    assert.equal(toByteString(formed), GIT + NAMES + HUNK);
  }
});

Deno.test("a patch with lines lost, repeated or garbled is refused, or git applies it alike", async () => {
  const lines = [
    `${GIT}old mode 100644\nnew mode 100755\nindex 1..2\n${NAMES}${HUNK}`,
    "--- a/twice\t2024-01-01 10:00:00 +0000\n+++ b/twice\n@@ -1,2 +1,2 @@\n-x\n+X\n y\n",
    "@@ -6,2 +6,2 @@\n x\n-y\n+Y\n\\ No newline at end of file\n",
    rename("dos", "two words"),
    `diff --git a/empty b/empty\n${encodeBinary(new Uint8Array(), Uint8Array.of(0), "100644")}`,
    "diff --git a/link b/link\ndeleted file mode 120000\n--- a/link\n+++ /dev/null\n",
    "@@ -1 +0,0 @@\n-src\n\\ No newline at end of file\n",
    `diff --git a/link b/link\nnew file mode 100644\n--- /dev/null\n+++ b/link\n${NEW}`,
  ].join("").split(/(?<=\n)/);
  const typed = fc.constantFrom("", "", " ", "\t", "\r", "\n", '"', "/", "0", "1", "7", "x", "\\");
  const slip = fc.tuple(fc.nat(3), fc.nat(lines.length - 1), fc.nat(60), typed);
  const slips = fc.array(slip, { minLength: 1, maxLength: 2 });
  assert.equal(await holdToGit(TREE, lines.join("")), "kept");
  for (const each of await fc.sample(slips, { seed: 20261225, numRuns: 150 })) {
    const patch = [...lines];
    for (const [kind, at, column, key] of each) {
      const [line, cut] = [patch[at], column % (patch[at].length || 1)];
      if (kind === 0) patch[at] = "";
      else if (kind === 1) patch[at] += lines[column % lines.length];
      else patch[at] = line.slice(0, cut) + key + line.slice(cut + kind - 2);
    }
    await holdToGit(TREE, patch.join(""));
  }
});
