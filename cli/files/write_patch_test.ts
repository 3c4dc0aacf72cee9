import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { applyPatch } from "../../protocol/rules/patch/apply.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { diffFolder, diffInside } from "./write_patch.ts";
import { applyChanges, type FolderFile, readFolder, writeFolder } from "./write_folder.ts";
import { hunks } from "./write_hunks.ts";
import { byPath } from "./read_folder.ts";
import { scratch } from "./test_scratch.ts";

const LIMITS = { maxFiles: 100, maxFileBytes: 1e6, maxBytes: 1e7 };

function files(texts: Record<string, string>): FolderFile[] {
  return Object.entries(texts)
    .map(([path, text]) => ({ path, bytes: utf8(text), executable: text.startsWith("#!") }));
}

/** Both git and the `patch` rule must turn `before` into `after`. */
async function assertRoundTrip(before: FolderFile[], after: FolderFile[]): Promise<void> {
  const { patch } = diffFolder(before, after);
  await using dir = scratch({ patch });
  await writeFolder(dir.at("git"), before);
  await writeFolder(dir.at("rule"), before);
  if (patch.length > 0) {
    dir.git("git", "apply", "--whitespace=nowarn", "../patch");
    const old = new Map(before.map((file) => [file.path, file.bytes]));
    const applied = await applyPatch(patch, {
      has: (path) => old.has(path),
      read: (path) => Promise.resolve(old.get(path)!),
    });
    assert.ok(applied.ok, JSON.stringify(applied));
    const changes = [...applied.changes]
      .map(([path, change]) => [path, change.kind === "deleted" ? null : change] as const);
    await applyChanges(dir.at("rule"), new Map(changes));
  }
  for (const side of ["git", "rule"]) {
    assert.deepEqual((await readFolder(dir.at(side), LIMITS)).files, after.toSorted(byPath), side);
  }
}

Deno.test("a patch reads as git's does", () => {
  const before = files({ "a b": "1\n2\n3\n4\n5\n6", "gone": "", "same": "x" });
  const after = files({ "a b": "1\n2\n3\n4\n5\nsix\n", "é": "#!\n", "same": "x" });
  const { patch, changed } = diffFolder(before, after);
  assert.deepEqual(changed, ["a b", "gone", "é"]);
  assert.deepEqual(fromUtf8(patch)!.split("\n"), [
    ...["diff --git a/a b b/a b", "--- a/a b\t", "+++ b/a b\t", "@@ -3,4 +3,4 @@"],
    ...[" 3", " 4", " 5", "-6", "\\ No newline at end of file", "+six"],
    ...["diff --git a/gone b/gone", "deleted file mode 100644"],
    ...['diff --git "a/\\303\\251" "b/\\303\\251"', "new file mode 100755"],
    ...["--- /dev/null", '+++ "b/\\303\\251"', "@@ -0,0 +1 @@", "+#!", ""],
  ]);
});

Deno.test("git and the patch rule agree with any diff", async () => {
  const path = fc.constantFrom("a", "b/c", "x b/y z", 'q"q', "ü/ß ", "-r", "dev/null", " lead");
  const piece = fc.constantFrom(
    ...["a\n", "b\n", "c\n", "a\r\n", "\n", "\r", "a", "\xe9\xff\n", "\xef\xbb\xbf"],
    ...["-- a/a\n", "++ b/a\n", "@@ -1 +1 @@\n", "\\ No newline at end of file\n"],
  );
  const bytes = fc.array(piece, { maxLength: 30, size: "max" })
    .map((pieces) => new Uint8Array(Buffer.from(pieces.join(""), "latin1")));
  const content = fc.oneof(bytes, bytes, fc.constant(new Uint8Array()), fc.constant(utf8("x\n")));
  const tree = fc.uniqueArray(fc.record({ path, bytes: content, executable: fc.boolean() }), {
    selector: (file) => file.path,
  }).map((list) => list.map((file) => ({ ...file })));
  await fc.assert(fc.asyncProperty(tree, tree, assertRoundTrip), { seed: 1, numRuns: 150 });
});

Deno.test("a file and a folder can take each other's place", async () => {
  await assertRoundTrip(files({ "a": "1\n", "b/c": "2\n" }), files({ "a/c": "1\n", "b": "2\n" }));
});

Deno.test("a diff that would cost too much is longer, and still right", async () => {
  const lines = Array.from({ length: 3000 }, (_, index) => `${index}\n`);
  await assertRoundTrip(files({ a: lines.join("") }), files({ a: lines.toReversed().join("") }));
  assert.equal(hunks("a\nx\nb\n", "c\nx\nd\n", { steps: 9 }).includes("-x"), false);
  assert.equal(hunks("a\nx\nb\n", "c\nx\nd\n", { steps: 0 }).includes("-x"), true);
});

Deno.test("thousands of scattered edits still give the shortest patch", () => {
  const text = (edited: string): string =>
    Array.from({ length: 50_000 }, (_, at) => `${at % 10 ? "" : edited}${at}\n`).join("");
  const { patch } = diffFolder(files({ a: text("") }), files({ a: text("new ") }));
  assert.equal(fromUtf8(patch)!.match(/^-\d/gm)!.length, 5000);
});

Deno.test("changed binaries are reported, and ignored files count only if they were there", () => {
  const before = files({ "a.png": "\0a", "b.png": "\0b", "c.png": "\0c", "out/old": "1" });
  const after = files({
    ...{ "a.png": "\0A", "c.png": "\0c", "d.png": "\0d", "out/old": "2", "out/new": "" },
    ...{ ".gitignore": "out/\n", "x/node_modules/y": "\0" },
  });
  const { changed, omitted } = diffFolder(before, after);
  assert.deepEqual(changed, [".gitignore", "out/old"]);
  assert.deepEqual(omitted.map(({ path, why }) => `${path} ${why.split(" ").at(-1)}`), [
    "a.png changed",
    "b.png deleted",
    "d.png added",
  ]);
});

Deno.test("on disk, a file that became ignored or a link is not taken for deleted", async () => {
  await using dir = scratch({ ".git/HEAD": "", ".gitignore": "*", "home/key": "the key" });
  dir.put({ "work/in/kept": "", "work/in/dir/a": "", "work/in/edited": "1" });
  const before = await readFolder(dir.at("work/in"), { ...LIMITS, gitignore: "none" });
  dir.put({ "work/in/.gitignore": "kept\n", "work/in/edited": "2", "work/in/node_modules/x": "" });
  Deno.removeSync(dir.at("work/in/dir"), { recursive: true });
  Deno.symlinkSync(dir.at("home"), dir.at("work/in/dir"));
  const { changed, omitted } = await diffInside(dir.at("work"), "in", before, LIMITS);
  assert.deepEqual(changed, [".gitignore", "edited"]);
  assert.deepEqual(omitted, [{ path: "dir", why: "it is a link" }]);
  await assert.rejects(diffInside(dir.at("work"), "in/dir", before, LIMITS), /it is a link/);
});
