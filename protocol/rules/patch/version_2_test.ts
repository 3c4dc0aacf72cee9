import assert from "node:assert/strict";
import { folderOf, RuleTrial } from "../../../tests/support/rule_trial.ts";
import { fromUtf8, utf8 } from "../../text/decode.ts";
import { additionsOf } from "./additions.ts";
import { applyBinary, blobId, encodeBinary } from "./binary.ts";
import { readDelta } from "./delta.ts";
import { PATCH_LIMITS } from "./limits.ts";
import { patch, patchVersion2 } from "./rule.ts";

const [OLD, NEW] = [utf8("\0old"), utf8("\0new")];
const REPO = {
  ...folderOf({ "logo.png": OLD, "a/b/f": "f\n", deep: "a/b", up: "deep/../.." }),
  links: new Set(["deep", "up"]),
};
const trial = (fields = {}, repo = REPO, rule = patchVersion2) =>
  new RuleTrial(rule, { rule: "patch", ...fields }, "fix.patch", { repo });

const header = (path) => `diff --git a/${path} b/${path}\n`;
const binary = header("logo.png") + encodeBinary(OLD, NEW, "100644");
const NO_NEWLINE = "\n\\ No newline at end of file\n";
const link = (path, target) =>
  `${
    header(path)
  }new file mode 120000\n--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+${target}${NO_NEWLINE}`;
const unlink = (path, target, mode = "120000") =>
  `${
    header(path)
  }deleted file mode ${mode}\n--- a/${path}\n+++ /dev/null\n@@ -1 +0,0 @@\n-${target}${NO_NEWLINE}`;
const rename = (from, to) => `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`;
const literal = (bytes) => encodeBinary(undefined, bytes).split("GIT binary patch\n")[1];

Deno.test("binary files and links obey the globs, and binary data and renames count no lines", async () => {
  await trial({ maxLines: 1 }).passes(binary + rename("a/b/f", "g") + link("l", "g"));
  await trial({ deny: ["*.png"] }).fails(binary, "path_denied");
  await trial({ allow: ["a/**"] }).fails(link("l", "a"), "path_not_allowed");
});

Deno.test("version 1 refuses them, and names the version that takes them", async () => {
  for (const [text, code] of [[binary, "binary_patch"], [link("l", "a"), "link_or_submodule"]]) {
    const result = await trial({}, REPO, patch).check(text);
    assert.equal(result.code, code);
    assert.match(result.reasons[0].message, /needs `rulesVersion: 2`/);
  }
});

Deno.test("after a patch every link stays inside, and nothing lies under one", async () => {
  for (
    const text of [
      link("l", "/srv"),
      link("l", ".."),
      link("l", ".git/config"),
      link("l", "up/.."),
      link("l", "l"),
      link(".gitmodules", "a"),
      // `up` is not touched, and leaves the tree once `deep` is gone or has moved.
      unlink("deep", "a/b"),
      rename("deep", "other"),
    ]
  ) await trial().fails(text, "unsafe_link");
  await trial().fails(`${header("deep/x")}new file mode 100644\n`, "does_not_apply");
  await trial().fails(link("l", "a") + link("l/x", "f"), "does_not_apply");
  await trial().fails(unlink("up", "deep/../..", "100644"), "does_not_apply");
  await trial().fails(`${header("a/b/f")}old mode 100644\nnew mode 120000\n`, "malformed_patch");
  await trial().fails(link("m", "a").replace("120000", "160000"), "link_or_submodule");
});

Deno.test("a patch to a git input is judged by what its text shows", async () => {
  const git = trial({}, { kind: "git" });
  await git.passes(binary + link("a/l", "../x"));
  await git.fails(link("l", "../x"), "unsafe_link");
  await git.fails(binary.trimEnd(), "not_git_form");
});

Deno.test("binary data must be whole, bounded, and made from the file that is there", async () => {
  await trial().passes(binary + literal(OLD));
  await trial().fails(binary + literal(utf8("something else")), "does_not_apply");
  await trial().fails(binary.replace(blobId(OLD), blobId(NEW)), "does_not_apply");
  await trial().fails(binary.replace(blobId(NEW), blobId(OLD)), "does_not_apply");
  await trial().fails(binary.replace(blobId(OLD), blobId(OLD).slice(0, 7)), "not_git_form");
  await trial().fails(binary.replace(/.\n\n$/, "\n\n"), "malformed_patch");
  for (const size of [3, 5]) {
    await trial().fails(binary.replace("literal 4", `literal ${size}`), "malformed_patch");
  }
  const huge = `literal ${PATCH_LIMITS.binaryFileBytes + 1}`;
  await trial().fails(binary.replace("literal 4", huge), "patch_too_large");
  await trial().fails(
    `${header("logo.png")}Binary files a/logo.png and b/logo.png differ\n`,
    "binary_patch",
  );
});

/** From a base of 4 bytes, a file of 4: the base's first byte, and then "new". */
const DELTA = Uint8Array.of(4, 4, 0x90, 1, 3, ...utf8("new"));

Deno.test("a delta stays inside its base, and adds up to its size", () => {
  assert.deepEqual(applyBinary(readDelta(DELTA, 2), OLD), NEW);
  assert.equal(applyBinary(readDelta(DELTA, 2), utf8("short")), undefined);
  assert.equal(readDelta(DELTA, 1), "too_long");
  for (const bytes of [DELTA.with(1, 5), DELTA.slice(0, -1), [4, 5, 0x90, 5], [4, 0, 0, 0]]) {
    assert.equal(readDelta(Uint8Array.from(bytes), 9), undefined);
  }
});

Deno.test("what a patch adds is its new lines, names, binary content and prose", () => {
  const edit =
    "--- a/f\n+++ b/f\n@@ -7,2 +7,2 @@\n kept\n-gone\n\\ No newline at end of file\n+added\n";
  const delta = binary.replace(literal(NEW), literal(DELTA).replace("literal", "delta"));
  const added = additionsOf(utf8(`A note\n${edit}${rename("x", "y")}${binary}${delta}`));
  const shown = (items) => items.map(({ bytes, ...rest }) => ({ ...rest, text: fromUtf8(bytes) }));
  assert.deepEqual(shown(added.lines), [{ path: "f", line: 8, patchLine: 8, text: "added" }]);
  assert.deepEqual(added.paths, ["y"]);
  assert.deepEqual(shown(added.binaries).map(({ text }) => text), ["\0new", "new"]);
  assert.deepEqual(shown(added.prose), [{ patchLine: 1, text: "A note" }]);
  assert.equal(additionsOf(utf8("+no patch\n")), undefined);
});
