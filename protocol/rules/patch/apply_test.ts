import assert from "node:assert/strict";
import { applyPatch } from "./apply.ts";
import { fromByteString, toByteString } from "./lines.ts";

type Files = Record<string, string>;

/** The changes as text, with `null` for a deleted file, or else the refusal's code. */
async function apply(patch: string, files: Files): Promise<Record<string, string | null> | string> {
  const result = await applyPatch(fromByteString(patch), {
    has: (path) => Object.hasOwn(files, path),
    read: (path) => Promise.resolve(fromByteString(files[path]!)),
  });
  if (!result.ok) return result.code;
  return Object.fromEntries(
    [...result.changes].map((
      [path, change],
    ) => [path, change.kind === "written" ? toByteString(change.bytes) : null]),
  );
}

const HEAD = "--- a/f\n+++ b/f\n";
const NO_NEWLINE = "\\ No newline at end of file\n";

Deno.test("a misnumbered hunk applies only where it fits in one place", async () => {
  const patch = `${HEAD}@@ -7,2 +7,2 @@\n a\n-b\n+B\n`;
  assert.deepEqual(await apply(patch, { f: "x\na\nb\n" }), { f: "x\na\nB\n" });
  assert.equal(await apply(patch, { f: "a\nb\na\nb\n" }), "does_not_apply");
  assert.equal(await apply(patch, { f: "xa\nb\n" }), "does_not_apply");
});

Deno.test("old and new numbers that point at different places are not trusted", async () => {
  const files = { f: "a\nb\na\nb\n" };
  assert.equal(await apply(`${HEAD}@@ -1,2 +3,2 @@\n-a\n+A\n b\n`, files), "does_not_apply");
  assert.deepEqual(await apply(`${HEAD}@@ -3,2 +3,2 @@\n-a\n+A\n b\n`, files), {
    f: "a\nb\nA\nb\n",
  });
});

Deno.test("a missing final newline must be where the file ends", async () => {
  const patch = `${HEAD}@@ -1 +1 @@\n-a\n+b\n${NO_NEWLINE}`;
  assert.deepEqual(await apply(patch, { f: "a\n" }), { f: "b" });
  assert.equal(await apply(patch, { f: "a\nc\n" }), "does_not_apply");
  assert.equal(await apply(patch, { f: "a" }), "does_not_apply");
  assert.equal(await apply(`${patch}@@ -1,0 +2 @@\n+c\n`, { f: "a\n" }), "does_not_apply");
});

Deno.test("a patch saved with CRLF keeps the line ends of the file", async () => {
  const patch = `${HEAD}@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n`.replaceAll("\n", "\r\n");
  assert.deepEqual(await apply(patch, { f: "a\n\nb\n" }), { f: "a\n\nB\n" });
  assert.deepEqual(await apply(patch, { f: "a\r\n\r\nb\r\n" }), { f: "a\r\n\r\nB\r\n" });
});

Deno.test("a byte order mark, a code fence or a trimmed last newline does no harm", async () => {
  const patch = `${HEAD}@@ -1 +1 @@\n-a\n+b`;
  for (const text of [patch, `\xef\xbb\xbf${patch}\n`, `\`\`\`diff\n${patch}\n\`\`\`\n`]) {
    assert.deepEqual(await apply(text, { f: "a\n" }), { f: "b\n" });
  }
  assert.equal(await apply("\xff\xfe-\0-\0-\0", {}), "malformed_patch");
});

Deno.test("the names that people give diff lead to the same file", async () => {
  for (
    const [old, changed] of [
      ["src/f", "src/f"],
      ["src/f.orig", "src/f"],
      ["src/f", "src/f.new"],
      ["old/src/f", "new/src/f"],
      ["../original/src/f", "./src/f"],
      ["a/src/f 2026-01-31 09:30:00 +0100", "b/src/f\t2026-01-31 09:31:00"],
    ]
  ) {
    const patch = `--- ${old}\n+++ ${changed}\n@@ -1 +1 @@\n-a\n+b\n`;
    assert.deepEqual(await apply(patch, { "src/f": "a\n" }), { "src/f": "b\n" }, old);
  }
});

Deno.test("two files can swap names, and a deletion must account for every line", async () => {
  const rename = (from: string, to: string): string =>
    `diff --git a/${from} b/${to}\nrename from ${from}\nrename to ${to}\n`;
  const files = { x: "1\n", y: "2\n3\n" };
  assert.deepEqual(await apply(rename("x", "y") + rename("y", "x"), files), {
    x: "2\n3\n",
    y: "1\n",
  });
  assert.equal(await apply(rename("x", "y"), files), "does_not_apply");
  assert.equal(await apply(rename("x", "y/z"), files), "does_not_apply");
  assert.equal(await apply("--- a/y\n+++ /dev/null\n@@ -1 +0,0 @@\n-2\n", files), "does_not_apply");
});
