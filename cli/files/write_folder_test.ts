import assert from "node:assert/strict";
import * as fc from "fast-check";
import { utf8 } from "../../protocol/text/decode.ts";
import { folderInside, readInside, writeInside } from "./confined_access.ts";
import { readFolder, type ReadOptions } from "./read_folder.ts";
import { applyChanges, writeFolder } from "./write_folder.ts";
import { scratch } from "./test_scratch.ts";

const LIMITS = { maxFiles: 100, maxFileBytes: 1000, maxBytes: 10_000 };
const REFUSED = { code: "invalid_input" };

async function pathsIn(root: string, options: Partial<ReadOptions> = {}): Promise<string[]> {
  return (await readFolder(root, { ...LIMITS, ...options })).files.map((file) => file.path);
}

Deno.test("a folder comes back as it was written, sorted by path", async () => {
  await using dir = scratch();
  const files = [
    { path: "B", bytes: new Uint8Array(), executable: false },
    { path: "a.sh", bytes: utf8("echo"), executable: true },
    { path: "a/é b", bytes: Uint8Array.of(0, 255), executable: false },
  ];
  await writeFolder(dir.at("new"), files.toReversed());
  assert.deepEqual(await readFolder(dir.at("new"), LIMITS), {
    files,
    skipped: [],
    ignored: [],
    warnings: [],
  });
});

Deno.test("links, pipes and unusable names are reported, and .git is passed over", async () => {
  await using dir = scratch({ "a/file": "", ".git/config": "", "a/.git": "", "back\\slash": "" });
  Deno.symlinkSync("a", dir.at("link"));
  new Deno.Command("mkfifo", { args: [dir.at("pipe")] }).outputSync();
  const { files, skipped } = await readFolder(dir.root, LIMITS);
  assert.deepEqual(files.map((file) => file.path), ["a/file"]);
  assert.deepEqual(skipped, [
    { path: "back\\slash", why: "it holds a backslash" },
    { path: "link", why: "it is a link" },
    { path: "pipe", why: "it is a pipe, socket or device" },
  ]);
});

Deno.test("links that stay inside are written and read, and others are neither", async () => {
  await using dir = scratch({ "a/file": "", "b": "a file, at first" });
  const link = (path: string, to: string) =>
    ({ path, bytes: utf8(to), executable: false, link: true }) as const;
  const links = [link("b", "a/file"), link("c/up", "../a")];
  await writeFolder(dir.root, links);
  await assert.rejects(writeFolder(dir.root, [link("out", "..")]), REFUSED);
  await assert.rejects(writeFolder(dir.root, [link("c/up/x", "file")]), REFUSED);
  Deno.symlinkSync("c/up/../..", dir.at("out"));
  const { files, skipped } = await readFolder(dir.root, { ...LIMITS, links: true });
  assert.deepEqual(files.slice(1), links);
  assert.deepEqual(skipped, [{ path: "out", why: "it is a link that leads out of the folder" }]);
});

Deno.test("the rules that stand in for git agree with it, from the top and from a subfolder", async () => {
  const folders = ["", "top/", "top/a/", "top/a/b/", "top/[x]/", "top/[x]/a/", "top/b/"];
  const names = ["f.log", "F.LOG", "k.txt", "#h"];
  await using dir = scratch(Object.fromEntries(
    folders.flatMap((folder) => names.map((name) => [folder + name, ""])),
  ));
  // To all but the test's own git, which is told of the real one, the repository is broken.
  dir.put({ ".git/HEAD": "" });
  dir.git(".", "init", "-q", "--bare", ".git/real");
  const real = [
    `--git-dir=${dir.at(".git/real")}`,
    `--work-tree=${dir.root}`,
    "-c",
    "core.ignorecase=false",
  ];
  const pattern = fc.tuple(
    fc.constantFrom("", "", "!"),
    fc.constantFrom("", "", "/", "**/", "a/", "top/", "*/", "a/**/"),
    fc.constantFrom("a", "b", "*.log", "f.*", "k.txt", "*", "**", "\\#h", "#h", "[fk].*", "?"),
    fc.constantFrom("", "", "/", " ", "\r"),
  ).map((parts) => parts.join(""));
  const holders = ["", "top/", "top/a/", "top/[x]/"];
  const file = fc.array(pattern, { maxLength: 4 }).map((lines) => `${lines.join("\n")}\n`);
  await fc.assert(
    fc.asyncProperty(fc.tuple(...holders.map(() => file)), async (texts) => {
      dir.put(Object.fromEntries(holders.map((at, index) => [`${at}.gitignore`, texts[index]!])));
      for (const from of [".", "top"]) {
        const listed = dir.git(from, ...real, "ls-files", "-z", "--others", "--exclude-standard");
        // Where git has nothing, the folder itself may be ignored, and there we differ on purpose.
        if (from === "top" && listed === "") continue;
        assert.deepEqual(await pathsIn(dir.at(from)), listed.split("\0").slice(0, -1).sort());
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});

Deno.test("a folder that its repository ignores is read when named, less its .env", async () => {
  await using dir = scratch({ ".git/HEAD": "", "data/a.csv": "", "data/.env": "" });
  for (const rule of ["data/", "*"]) {
    dir.put({ ".gitignore": `${rule}\n.env\n` });
    assert.deepEqual(await pathsIn(dir.at("data")), ["a.csv"]);
  }
  assert.deepEqual(await pathsIn(dir.at("data"), { gitignore: "folder" }), [".env", "a.csv"]);
});

Deno.test("exclude outranks a .gitignore, and tracked files outrank both", async () => {
  await using dir = scratch({ ".gitignore": "out/\n!*.md", "a.md": "", "out/a": "", "out/b": "" });
  const options = { exclude: ["*.md", "./.gitignore"], tracked: ["out/a"] };
  assert.deepEqual(await pathsIn(dir.root, options), ["out/a"]);
  assert.equal((await pathsIn(dir.root, { gitignore: "none" })).length, 4);
});

Deno.test("a broken pattern is harmless, and one that could take for ever is refused", async () => {
  await using dir = scratch({ "a/.gitignore": "[z-a]\nb\\\n[\n(\n!\n/\n", "a/b": "" });
  assert.deepEqual(await pathsIn(dir.root), ["a/.gitignore", "a/b"]);
  dir.put({ "a/.gitignore": `${"**/a/".repeat(12)}b` });
  await assert.rejects(pathsIn(dir.root), { ...REFUSED, where: "a/.gitignore" });
});

Deno.test("past a limit, the refusal names the biggest offenders", async () => {
  await using dir = scratch({ "deps/a": "1", "deps/b/c": "1", "big": "x".repeat(900) });
  const refusal = (limits: Partial<ReadOptions>, message: RegExp): Promise<void> =>
    assert.rejects(pathsIn(dir.root, limits), { code: "too_large", message });
  await refusal({ maxFiles: 2 }, /has 3 files.*deps\/ \(2 files\), big \(1 file\)/);
  await refusal({ maxFileBytes: 899 }, /has 1 file over.*big \(900 B\)$/);
  await refusal({ maxBytes: 901 }, /holds 902 B.*big \(900 B\), deps\/ \(2 B\)/);
  const exact = { maxFiles: 3, maxFileBytes: 900, maxBytes: 902 };
  assert.equal((await pathsIn(dir.root, exact)).length, 3);
});

Deno.test("changes swap files with folders, and keep a mode that they do not name", async () => {
  await using dir = scratch({ "a": "", "b/c/d": "", "run": "#!/bin/sh" });
  const content = { bytes: utf8("new") };
  const changes = { "a/x": content, "b": content, "a": null, "b/c/d": null, "run": content };
  await applyChanges(dir.root, new Map(Object.entries(changes)));
  const { files } = await readFolder(dir.root, LIMITS);
  assert.deepEqual(files.map((file) => [file.path, file.executable]), [
    ["a/x", false],
    ["b", false],
    ["run", true],
  ]);
});

Deno.test("nothing is read, written or deleted through a link or outside the root", async () => {
  await using dir = scratch({ "home/key": "the key", "work/plain": "" });
  const work = dir.at("work");
  Deno.symlinkSync(dir.at("home/key"), dir.at("work/file"));
  Deno.symlinkSync(dir.at("home/new"), dir.at("work/dangling"));
  Deno.symlinkSync(dir.at("home"), dir.at("work/outputs"));
  new Deno.Command("mkfifo", { args: [dir.at("work/pipe")] }).outputSync();
  const planted = ["file", "dangling", "outputs/key", "outputs/a/b", "pipe", "plain/x"];
  for (const path of [...planted, "../home/key", dir.at("home/key"), ".git/config"]) {
    await assert.rejects(readInside(work, path, 100), REFUSED);
    await assert.rejects(writeInside(work, path, utf8("x")), REFUSED);
    if (path === "file" || path === "dangling") continue;
    await assert.rejects(applyChanges(work, new Map([[path, null]])), REFUSED);
  }
  await applyChanges(work, new Map([["file", null], ["dangling", { bytes: utf8("x") }]]));
  assert.deepEqual(await pathsIn(work), ["dangling", "plain"]);
  assert.throws(() => folderInside(work, "outputs"), REFUSED);
  Deno.linkSync(dir.at("home/key"), dir.at("work/hard"));
  await writeInside(work, "hard", utf8("x"));
  assert.deepEqual(await pathsIn(dir.at("home")), ["key"]);
  assert.equal(dir.text("home/key"), "the key");
});

Deno.test("readInside tells a missing file from one that is too large", async () => {
  await using dir = scratch({ "outputs/a": "12345" });
  assert.deepEqual(await readInside(dir.root, "outputs/a", 5), utf8("12345"));
  assert.equal(await readInside(dir.root, "absent/a", 5), undefined);
  await assert.rejects(readInside(dir.root, "outputs/a", 4), { code: "too_large" });
});
