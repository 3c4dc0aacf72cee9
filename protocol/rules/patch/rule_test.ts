import assert from "node:assert/strict";
import * as fc from "fast-check";
import { utf8 } from "../../text/decode.ts";
import { applyPatch } from "./apply.ts";
import { PATCH_LIMITS } from "./limits.ts";
import { patch, type PatchRule, patchSchema, patchTarget, patchTree } from "./rule.ts";
import type { Material, Materials, RuleResult } from "../rule.ts";

type Fields = Omit<PatchRule, "rule">;

function folder(files: Record<string, string>): Material & { kind: "folder" } {
  const read = (path: string): Promise<Uint8Array> => Promise.resolve(utf8(files[path]!));
  return {
    kind: "folder",
    paths: new Set(Object.keys(files)),
    links: new Set(),
    executables: new Set(),
    read,
  };
}

const REPO = folder({ "src/sum.js": "one\ntwo\n", "tests/sum_test.js": "one\ntwo\n" });
const NOTES: Material = { kind: "file", read: () => Promise.resolve(utf8("one\ntwo\n")) };
const HUNK = "@@ -1,2 +1,2 @@\n one\n-two\n+2\n";

const edit = (path: string): string => `--- a/${path}\n+++ b/${path}\n${HUNK}`;
const create = (path: string): string => `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1 @@\n+new\n`;
const move = (verb: string, from: string, to: string): string =>
  `diff --git a/${from} b/${to}\n${verb} from ${from}\n${verb} to ${to}\n`;

function check(
  text: string | Uint8Array,
  fields: Fields = {},
  target: Material = REPO,
): Promise<RuleResult> {
  const bytes = typeof text === "string" ? utf8(text) : text;
  const name = fields.target ?? "repo";
  return patch.check(
    { rule: "patch", ...fields },
    { name: "fix.patch", bytes },
    new Map([[name, target]]),
  );
}

async function assertCode(code: string, ...given: Parameters<typeof check>): Promise<string> {
  const result = await check(...given);
  const told = result.reasons.map(({ message }) => message).join("\n");
  assert.equal(result.code, code, `${String(given[0]).slice(0, 200)}\n${told}`);
  assert.equal(result.status === "pass", code === "ok");
  return told;
}

async function faults(fields: Fields, materials: Materials): Promise<string> {
  const found = await patch.vet({ rule: "patch", ...fields }, "fix.patch", materials);
  return found.map(({ path, message }) => `${path.join(".")}: ${message}`).join("\n");
}

Deno.test("a patch that edits the test fails, and one that edits the source passes", async () => {
  const fields = { allow: ["src/**"], deny: ["tests/**"] };
  await assertCode("ok", edit("src/sum.js"), fields);
  const told = await assertCode(
    "path_denied",
    edit("src/sum.js") + edit("tests/sum_test.js"),
    fields,
  );
  assert.match(told, /line 7: "tests\/sum_test.js" must not change: "tests\/\*\*" denies it/);
  assert.match(
    await assertCode("path_not_allowed", create("README"), fields),
    /only "src\/\*\*" may/,
  );
});

Deno.test("both sides of a rename obey the globs, and only the new side of a copy", async () => {
  const deny = ["tests/**"];
  await assertCode("path_denied", move("rename", "tests/sum_test.js", "src/x.js"), { deny });
  await assertCode("path_denied", move("rename", "src/sum.js", "tests/x.js"), { deny });
  await assertCode("path_not_allowed", move("rename", "tests/sum_test.js", "src/x.js"), {
    allow: ["src"],
  });
  await assertCode("ok", move("copy", "tests/sum_test.js", "src/x.js"), { deny });
});

Deno.test("a denied file cannot be reached by headers that tools read differently", async () => {
  const fields = { deny: ["tests/**"] };
  const git: Material = { kind: "git" };
  const indented = edit("tests/sum_test.js").replace(/^(?=.)/gm, "  ");
  for (
    const text of [
      `diff --git a/src/sum.js b/src/sum.js\n${edit("tests/sum_test.js")}`,
      `diff --git a/tests/sum_test.js b/tests/sum_test.js\n${edit("src/sum.js")}`,
      `--- a/tests/sum.js\n+++ b/src/sum.js\n${HUNK}`,
      "diff --git a/tests/a b/tests/b\nrename from src/a\nrename to src/b\n",
      "diff --git a/src/a b/src/a\nrename old tests/a\nrename new src/a\n" + edit("src/b"),
      "diff --git a/src/a b/src/a\nold mode 100644\nnew mode 100755\ncopy to tests/a\n",
      indented + edit("src/sum.js"),
      `Index: tests/sum_test.js\n2c2\n< two\n---\n> 2\n${edit("src/sum.js")}`,
      `Content-Transfer-Encoding: quoted-printable\n\n${edit("=74ests/sum_test.js")}`,
    ]
  ) await assertCode("malformed_patch", text, fields, git);
  await assertCode("path_denied", `--- src/tests/a\n+++ src/tests/a\n${HUNK}`, fields, git);
  await assertCode("path_denied", `--- "a/\\164ests/a"\n+++ "b/\\164ests/a"\n${HUNK}`, fields, git);
  await assertCode("path_denied", create("TESTS/sum_test.js"), fields, git);
});

Deno.test("a path that leaves the tree is refused", async () => {
  for (const path of ["../x", "src/../../x", "/etc/x", ".git/config", ".GIT/x", "a\\b", "C:/x"]) {
    await assertCode("unsafe_path", create(path));
    await assertCode("unsafe_path", edit(path));
    await assertCode("unsafe_path", move("rename", "src/sum.js", path));
  }
  await assertCode("unsafe_path", `--- /etc/x\n+++ /etc/x\n${HUNK}`);
  await assertCode("unsafe_path", `--- ../x\n+++ ../x\n${HUNK}`);
});

Deno.test("links, submodules and binary changes are refused by name", async () => {
  const header = "diff --git a/x b/x\n";
  for (const mode of ["new file mode 120000", "index 1..2 120000", "old mode 160000"]) {
    await assertCode("link_or_submodule", `${header}${mode}\n`);
  }
  await assertCode("binary_patch", `${header}index 1..2 100644\nGIT binary patch\nliteral 1\n`);
  await assertCode("binary_patch", `${edit("src/sum.js")}Binary files a/x and b/x differ\n`);
  assert.match(await assertCode("malformed_patch", `Only in b: x\n${edit("src/sum.js")}`), /-ruN/);
});

Deno.test("a patch that changes nothing fails", async () => {
  const undo = "--- a/src/sum.js\n+++ b/src/sum.js\n@@ -2 +2 @@\n-2\n+two\n";
  for (
    const text of [
      "",
      "I fixed it.\n",
      "diff --git a/src/sum.js b/src/sum.js\n",
      "--- a/src/sum.js\n+++ b/src/sum.js\n@@ -1 +1 @@\n-one\n+one\n",
      edit("src/sum.js") + undo,
    ]
  ) await assertCode("empty_patch", text);
});

Deno.test("a miscounted hunk is refused, not applied in part", async () => {
  assert.match(await assertCode("malformed_patch", `${edit("src/sum.js")}+more\n`), /counts/);
  assert.match(
    await assertCode("malformed_patch", edit("src/sum.js").slice(0, -3)),
    /promises 2 old/,
  );
});

Deno.test("a hunk that does not fit names the line, what it expects and what is there", async () => {
  const { code, reasons } = await check(edit("src/sum.js").replace("-two", "-deux"));
  assert.equal(code, "does_not_apply");
  const { message: _, ...place } = reasons[0]!;
  assert.deepEqual(place, {
    file: "src/sum.js",
    line: 2,
    expected: '"deux\\n"',
    found: '"two\\n"',
  });
  assert.match(await assertCode("does_not_apply", edit("repo/src/sum.js")), /mean src\/sum.js\?/);
  assert.match(
    await assertCode("does_not_apply", edit("a"), {}, folder({ a: "one\r\ntwo\r\n" })),
    /line ends/,
  );
});

Deno.test("a new file cannot take a name that is in use", async () => {
  for (const path of ["src/sum.js", "src/SUM.js", "src", "src/sum.js/inner"]) {
    await assertCode("does_not_apply", create(path));
  }
  await assertCode("ok", move("rename", "src/sum.js", "src/Sum.js"));
});

Deno.test("maxLines counts added plus removed lines", async () => {
  await assertCode("ok", edit("src/sum.js") + create("x"), { maxLines: 3 });
  await assertCode("too_many_lines", edit("src/sum.js") + create("x"), { maxLines: 2 });
});

Deno.test("for a git input only the paths and the size are checked", async () => {
  await assertCode("ok", edit("anything"), {}, { kind: "git" });
  await assertCode("too_many_lines", edit("anything"), { maxLines: 1 }, { kind: "git" });
});

Deno.test("a single file is patched under its own name on either side", async () => {
  const fields = { target: "notes.txt" };
  await assertCode("ok", edit("notes.txt"), fields, NOTES);
  await assertCode("ok", `--- inputs/notes.txt\n+++ /tmp/fixed\n${HUNK}`, fields, NOTES);
  await assertCode("path_not_allowed", edit("other.txt"), fields, NOTES);
  await assertCode("unsafe_path", edit("../notes.txt"), fields, NOTES);
  await assertCode("path_not_allowed", edit("notes.txt") + create("extra"), fields, NOTES);
  assert.equal((await check(edit("notes.txt"), fields, { kind: "awaited" })).status, "pending");
});

Deno.test("an error in reading the target is no verdict", async () => {
  const broken: Material = { kind: "file", read: () => Promise.reject(new Error("disk")) };
  await assert.rejects(check(edit("a"), { target: "a" }, broken), /disk/);
});

Deno.test("vet finds the target, or says how to name it", async () => {
  const one = new Map<string, Material>([["notes.txt", NOTES], ["repo", REPO]]);
  assert.equal(patchTarget({}, one), "repo");
  assert.equal(await faults({ deny: ["tests/**"] }, one), "");
  assert.match(await faults({ target: "rpeo" }, one), /^target: .*did you mean "repo"/);
  assert.match(await faults({}, new Map([...one, ["lib", { kind: "git" }]])), /"repo", "lib"/);
  assert.match(
    await faults({}, new Map([["notes.txt", NOTES]])),
    /set target to one of "notes.txt"/,
  );
  assert.match(
    await faults({ deny: ["x", "repo/tests/**"] }, one),
    /^deny.1: .*write "tests\/\*\*"/,
  );
  assert.match(await faults({ allow: ["!tests"] }, one), /^allow.0: .*not supported/);
  assert.ok(!patchSchema.safeParse({ rule: "patch", alow: ["src"] }).success);
  assert.ok(!patchSchema.safeParse({ rule: "patch", allow: [] }).success);
});

Deno.test("outsized patches end at a limit", async () => {
  const line = "x".repeat(16 * 1024 * 1024);
  await assertCode("empty_patch", line);
  await assertCode("patch_too_large", `diff --git ${line}`);
  await assertCode("patch_too_large", "\n".repeat(PATCH_LIMITS.lines + 1));
  const copies = Array.from({ length: 20 }, (_, index) => move("copy", "big", `copy${index}`));
  await assertCode("patch_too_large", copies.join(""), {}, folder({ big: line }));
});

Deno.test("a damaged patch gets a verdict, and changes only allowed paths if it passes", async () => {
  const whole = edit("src/sum.js") + move("rename", "src/sum.js", "src/b.js") + create("src/c.js");
  const pieces = fc.constantFrom(
    "",
    "\n",
    "\r",
    " ",
    "-",
    "+",
    "\\",
    '"',
    "@@",
    "0",
    "9",
    "/",
    "../",
    "\t",
  );
  const damage = fc.array(fc.tuple(fc.nat(whole.length), fc.nat(8), pieces), { maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(damage, async (edits) => {
      const text = edits.reduce(
        (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
        whole,
      );
      const { status, reasons } = await check(text, { allow: ["src"] });
      assert.equal(reasons.length === 0, status === "pass");
      if (status !== "pass") return;
      const applied = await applyPatch(utf8(text), patchTree("repo", REPO));
      assert.ok(applied.ok && [...applied.changes.keys()].every((path) => path.startsWith("src/")));
    }),
    { seed: 4, numRuns: 3000 },
  );
});
