import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { checkRule } from "../../protocol/rules/encodings.ts";
import { applyPatch } from "../../protocol/rules/patch/apply.ts";
import { parsePatch } from "../../protocol/rules/patch/parse.ts";
import { patchTree } from "../../protocol/rules/patch/rule.ts";
import { fromUtf8, utf8 } from "../../protocol/text/decode.ts";
import { diffFolder, diffInside } from "./write_patch.ts";
import { writeFolder } from "./write_folder.ts";
import { hunks } from "./write_hunks.ts";
import { findRenames } from "./renames.ts";
import { byPath, type FolderFile, readFolder } from "./read_folder.ts";
import { scratch } from "./test_scratch.ts";

const LIMITS = { maxFiles: 100, maxFileBytes: 1e6, maxBytes: 1e7 };

function files(texts: Record<string, string>): FolderFile[] {
  return Object.entries(texts)
    .map(([path, text]) => ({ path, bytes: utf8(text), executable: text.startsWith("#!") }));
}

const link = (path, target) => ({ path, bytes: utf8(target), executable: false, link: true });
const numbered = (word, count = 30) =>
  Array.from({ length: count }, (_, at) => `${word} ${at}\n`).join("");
const renamesIn = ({ patch }) =>
  [...fromUtf8(patch).matchAll(/^similarity index (\d+)%\nrename from (.*)\nrename to (.*)/gm)]
    .map((match) => match.slice(1).join(" "));

/** Both git and the `patch` rule must take the patch, and agree. Gives the tree that they make. */
async function applied(before, patch, version) {
  if (patch.length === 0) return before.toSorted(byPath);
  await using dir = scratch({ patch });
  await writeFolder(dir.at("git"), before);
  dir.git("git", "apply", "../patch");
  const byGit = (await readFolder(dir.at("git"), { ...LIMITS, links: true })).files;

  const tree = new Map(before.map((file) => [file.path, file]));
  const old = new Map(tree);
  const folder = {
    kind: "folder",
    paths: new Set(old.keys()),
    links: new Set(paths(before.filter(({ link }) => link))),
    executables: new Set(paths(before.filter(({ executable }) => executable))),
    read: (path) => Promise.resolve(old.get(path).bytes),
  };
  const output = { name: "fix.patch", bytes: patch };
  const verdict = await checkRule({ rule: "patch" }, output, new Map([["app", folder]]), version);
  assert.equal(verdict.status, "pass", JSON.stringify(verdict));
  const result = await applyPatch(patch, patchTree("app", folder), version);
  assert.ok(result.ok, JSON.stringify(result));
  for (const [path, { kind, bytes, executable, link, origin }] of result.changes) {
    if (kind === "deleted") tree.delete(path);
    else {tree.set(path, {
        path,
        bytes,
        executable: executable ?? old.get(origin).executable,
        ...link && { link },
      });}
  }
  assert.deepEqual([...tree.values()].sort(byPath), byGit);
  return byGit;
}

async function assertRoundTrip(before, after, version = 1) {
  const { patch, omitted } = diffFolder(before, after, version);
  assert.deepEqual(omitted, []);
  assert.deepEqual(await applied(before, patch, version), after.toSorted(byPath));
}

/** The diff of a folder that held `before`, after `edit` has had its way there. */
async function diffAfter(before, edit, options = {}) {
  await using dir = scratch();
  await writeFolder(dir.at("in"), files(before));
  edit(
    (texts) =>
      dir.put(
        Object.fromEntries(Object.entries(texts).map(([path, text]) => [`in/${path}`, text])),
      ),
    (path) => dir.at(`in/${path}`),
  );
  return await diffInside(dir.root, "in", { files: files(before) }, {
    ...LIMITS,
    version: 1,
    ...options,
  });
}

const paths = (entries) => entries.map(({ path }) => path);

Deno.test("a patch reads as git's does", () => {
  const before = files({ "a b": "1\n2\n3\n4\n5\n6", "gone": "", "same": "x" });
  const after = files({ "a b": "1\n2\n3\n4\n5\nsix\n", "é": "#!\n", "same": "x" });
  const { patch, changed } = diffFolder(before, after, 1);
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
  await fc.assert(fc.asyncProperty(tree, tree, (a, b) => assertRoundTrip(a, b)), {
    seed: 1,
    numRuns: 150,
  });
});

Deno.test("after any edits on disk, git makes the edited tree, or what it lacks is named", async () => {
  const path = fc.constantFrom("a", "a/b", "a/b/c", "d", "d/a", "e f", "e f/ü", 'q"', "z.png");
  const bytes = fc.constantFrom(
    ...["", "x\n", "x", "\0", "\0\x01png", numbered("\0", 90)],
    ...[numbered("a"), numbered("a", 25), `${numbered("a", 28)}end`, numbered("b\r")],
  ).map(utf8);
  const content = fc.oneof(
    { weight: 4, arbitrary: fc.record({ bytes, executable: fc.boolean() }) },
    {
      weight: 1,
      arbitrary: fc.constantFrom("x", "x/y", ".", "no where").map((to) => link("", to)),
    },
  );
  const edit = fc.record({
    kind: fc.constantFrom("write", "move", "move and edit", "delete", "chmod"),
    which: fc.nat(),
    path,
    content,
  });
  /** Puts a file in place of whatever is at, in or around its path. */
  const put = (tree, file) => [
    ...tree.filter(({ path }) =>
      !`${path}/`.startsWith(`${file.path}/`) && !file.path.startsWith(`${path}/`)
    ),
    file,
  ];
  const edited = (tree, { kind, which, path, content }) => {
    const file = tree[which % tree.length];
    const rest = tree.filter((other) => other !== file);
    if (!file || kind === "write") return put(tree, { ...content, path });
    if (kind === "delete") return rest;
    if (kind === "move" || file.link) return put(rest, { ...file, path });
    if (kind === "chmod") return put(rest, { ...file, executable: !file.executable });
    return put(rest, { ...file, path, bytes: new Uint8Array([...file.bytes, 65, 10]) });
  };
  const start = fc.array(fc.tuple(path, content), { maxLength: 8 })
    .map((list) => list.map(([path, content]) => ({ ...content, path })).reduce(put, []));
  const edits = fc.array(edit, { minLength: 1, maxLength: 6 });
  const property = fc.asyncProperty(
    start,
    edits,
    fc.constantFrom(1, 2, 2),
    async (before, edits, version) => {
      const after = edits.reduce(edited, before).sort(byPath);
      await using dir = scratch();
      await writeFolder(dir.at("in"), after);
      const { patch, omitted } = await diffInside(dir.root, "in", { files: before }, {
        ...LIMITS,
        version,
      });
      const result = await applied(before, patch, version);
      if (version === 2) assert.deepEqual(omitted, []);
      assert.equal(isDeepStrictEqual(result, after), omitted.length === 0);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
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
  const { patch } = diffFolder(files({ a: text("") }), files({ a: text("new ") }), 1);
  assert.equal(fromUtf8(patch)!.match(/^-\d/gm)!.length, 5000);
});

Deno.test("a moved file is a rename, and has only the lines that changed", async () => {
  const before = files({ "old.py": numbered("a"), "logo.png": "\0png", "é x": numbered("b") });
  const after = files({
    ...{ "new.py": numbered("a"), "img/logo.png": "\0png" },
    "y z": numbered("b").replace("b 7", "seven"),
  });
  const diff = diffFolder(before, after, 1);
  assert.deepEqual(renamesIn(diff), [
    "100 logo.png img/logo.png",
    "100 old.py new.py",
    '95 "\\303\\251 x" y z',
  ]);
  assert.equal(parsePatch(diff.patch).changedLines, 2);
  await assertRoundTrip(before, after);
});

Deno.test("a rename goes to the namesake or the most similar file, and needs half to stay", () => {
  const renames = (before, after) => renamesIn(diffFolder(files(before), files(after), 1));
  assert.deepEqual(renames({ "a/x": "1", "a/y": "1" }, { "b/y": "1", "c/x": "1" }), [
    "100 a/y b/y",
    "100 a/x c/x",
  ]);
  const text = numbered("a", 10);
  assert.deepEqual(renames({ a: text }, { b: numbered("a", 6), c: numbered("a", 9) }), ["90 a c"]);
  assert.deepEqual(renames({ a: text }, { b: numbered("a", 4) + numbered("b", 6) }), []);
});

Deno.test("past the budget, only files with the same bytes are renames", () => {
  const deleted = files({ a: numbered("a"), b: numbered("b") });
  const added = files({ c: numbered("a"), d: numbered("b", 29) });
  const found = (steps) => findRenames(deleted, added, { steps }).map(({ to }) => to.path);
  assert.deepEqual([found(1000), found(10)], [["c", "d"], ["c"]]);
});

Deno.test("version 1 names each binary file and link that it cannot carry", async () => {
  const before = files({ "a.png": "\0a", "b.png": "\0b", "c.png": "\0c", "text": "1" });
  const after = files({ "a.png": "\0A", "b.png/x": "x", "c.png": "\0c", "d": "\0d", "text": "2" });
  const { patch, changed, omitted } = diffFolder(before, [...after, link("l", "text")], 1);
  assert.deepEqual(changed, ["text"]);
  assert.deepEqual(omitted.map(({ path, why }) => `${path}: ${why.split(",")[0]}`), [
    "a.png: it is a binary file that was changed",
    "b.png: it is a binary file that was deleted",
    "b.png/x: it would take the place of b.png",
    "d: it is a binary file that was added",
    "l: it is a link that was added",
  ]);
  await applied(before, patch, 1);
});

Deno.test("an ignored file counts if it was there, and is named if it is new", async () => {
  const before = { ".gitignore": "lib/\nbuild/\nout/\n*.log\n*.gen.ts\napp\n", "out/old": "1" };
  const { changed, omitted, leftovers } = await diffAfter(before, (put, at) => {
    put({ "out/old": "2", "out/new.sh": "", "src/lib/a.py": "", "src/lib/b/c.py": "" });
    put({ "src/build/steps.py": "", "x.gen.ts": "", "src/lib/__pycache__/a.pyc": "\0" });
    put({ "build/a.js": "", "run.log": "", "env/pyvenv.cfg": "", "x/node_modules/y": "" });
    Deno.writeTextFileSync(at("app"), "\x7fELF\0", { mode: 0o755 });
  });
  assert.deepEqual(changed, ["out/old"]);
  assert.deepEqual(paths(omitted), ["out/new.sh", "src/build/", "src/lib/", "x.gen.ts"]);
  assert.match(omitted[2].why, /it holds a\.py, b\/c\.py/);
  assert.deepEqual(
    paths(leftovers),
    ["app", "build/", "env/", "run.log", "src/lib/__pycache__/", "x/node_modules/"],
  );
});

Deno.test("a harness's new files stay out, unless the mission asks for them", async () => {
  const before = { ".claude/commands/a.md": "1" };
  const edit = (put) =>
    put({
      ...{ ".claude/commands/a.md": "2", ".claude/settings.local.json": "{}" },
      ...{ ".aider.chat.history.md": "", "src/.codex/log": "", ".cursor/rules/a.mdc": "" },
    });
  const plain = await diffAfter(before, edit);
  assert.deepEqual([plain.changed, plain.omitted], [[".claude/commands/a.md"], []]);
  assert.deepEqual(
    paths(plain.leftovers),
    [".aider.chat.history.md", ".claude/settings.local.json", ".cursor/", "src/.codex/"],
  );
  const asked = await diffAfter(before, edit, { asked: [".cursor/rules/**", ".claude/**"] });
  assert.deepEqual(asked.changed, [".claude/commands/a.md", ".cursor/rules/a.mdc"]);
});

Deno.test("an input's file that moves under a leftover's name is not lost quietly", async () => {
  const { omitted } = await diffAfter(
    { "a/node_modules/fixture.js": "1" },
    (_, at) => Deno.renameSync(at("a"), at("b")),
  );
  assert.deepEqual(paths(omitted), ["b/node_modules/"]);
});

Deno.test("a file that became ignored, a pipe or a link out is not taken for deleted", async () => {
  await using home = scratch({ key: "the key" });
  const before = { "kept": "", "dir/a": "", "pipe": "", "edited": "1" };
  const { changed, omitted } = await diffAfter(before, (put, at) => {
    put({ ".gitignore": "kept\n", "edited": "2", "back\\slash/a": "" });
    for (const path of ["dir", "pipe"]) Deno.removeSync(at(path), { recursive: true });
    Deno.symlinkSync(home.root, at("dir"));
    new Deno.Command("mkfifo", { args: [at("pipe")] }).outputSync();
  }, { version: 2 });
  assert.deepEqual(changed, [".gitignore", "edited"]);
  assert.deepEqual(paths(omitted), ["back\\slash", "dir", "pipe"]);
  Deno.symlinkSync(home.root, home.at("in"));
  await assert.rejects(diffInside(home.root, "in", { files: [] }, LIMITS), /it is a link/);
});
