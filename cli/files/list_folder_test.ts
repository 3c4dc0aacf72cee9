import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import * as fc from "fast-check";
import { prepare } from "../../client/hire/prepare.ts";
import { NOTE_MISSION } from "../../tests/support/hall.ts";
import { publishedLines } from "../output/published_text.ts";
import { entryAt } from "./paths.ts";
import { readFolder } from "./read_folder.ts";
import { diskFiles } from "./read_mission.ts";
import { type Scratch, scratch, withVariables } from "./test_scratch.ts";

const OPTIONS = { maxFiles: 100, maxFileBytes: 1000, maxBytes: 10_000, links: true };

async function read(root: string) {
  const folder = await readFolder(root, OPTIONS);
  return { ...folder, paths: folder.files.map(({ path }) => path) };
}

function commit(dir: Scratch, folder: string): void {
  dir.git(folder, "init", "-q");
  dir.git(folder, "add", "-Af");
  dir.git(folder, "commit", "-qm", "Start");
}

Deno.test("committed files go in, and whatever hides a file from git hides it here", async () => {
  await using dir = scratch({ "app/.gitignore": "*.log", "app/kept.log": "", "app/gone": "" });
  commit(dir, "app");
  Deno.removeSync(dir.at("app/gone"));
  dir.put({
    "config": `[core]\nexcludesFile=${dir.at("ignore")}\nfsmonitor=touch ${dir.at("ran")}`,
    "ignore": "*.local.md",
    "app/.git/info/exclude": "mine/",
    ...Object.fromEntries(
      ["a.log", "a.local.md", "mine/a", "new", "logs/a.log"].map((path) => [`app/${path}`, ""]),
    ),
  });
  using _ = withVariables({
    GIT_CONFIG_GLOBAL: dir.at("config"),
    GIT_DIR: dir.at("other"),
    GIT_INDEX_FILE: dir.at("other"),
  });
  const { paths, ignored, warnings } = await read(dir.at("app"));
  assert.deepEqual([paths, warnings], [[".gitignore", "kept.log", "new"], []]);
  assert.deepEqual(ignored.map(({ path }) => path), ["a.local.md", "a.log", "logs/", "mine/"]);
  assert.equal(entryAt(dir.at("ran")), undefined);
  dir.put({ "app/mine/b.local.md": "" });
  assert.deepEqual((await read(dir.at("app/mine"))).paths, ["a"]);
});

Deno.test("repositories inside speak for themselves, and what the disk lacks is named", async () => {
  await using dir = scratch({ "sub/a.log": "", "absent/a": "", "far/a": "", "near/a": "" });
  for (const folder of ["sub", "absent", "."]) commit(dir, folder);
  Deno.removeSync(dir.at("absent"), { recursive: true });
  Deno.mkdirSync(dir.at("absent"));
  dir.git(".", "update-index", "--skip-worktree", "far/a");
  Deno.removeSync(dir.at("far/a"));
  dir.put({ "sub/.gitignore": "*.log", "sub/b.log": "", "nested/a": "", "nested/b": "" });
  dir.git("nested", "init", "-q");
  dir.put({ "nested/.git/info/exclude": "b" });
  const { paths, skipped } = await read(dir.root);
  assert.deepEqual(paths, ["near/a", "nested/a", "sub/.gitignore", "sub/a.log"]);
  assert.deepEqual(skipped, [
    { path: "absent/", why: "it is a submodule that is not checked out" },
    { path: "far/a", why: "it is outside the sparse checkout" },
  ]);
});

Deno.test("where the disk keeps no modes or links, the index gives them", async () => {
  await using dir = scratch({ run: "#!/bin/sh", plain: "" });
  Deno.symlinkSync("run", dir.at("link"));
  commit(dir, ".");
  const before = await read(dir.root);
  for (const name of ["fileMode", "symlinks"]) dir.git(".", "config", `core.${name}`, "false");
  Deno.removeSync(dir.at("link"));
  dir.put({ link: "run" });
  Deno.chmodSync(dir.at("run"), 0o644);
  Deno.chmodSync(dir.at("plain"), 0o755);
  assert.deepEqual(await read(dir.root), before);
});

Deno.test("git is not run where a command has worked, and its absence or refusal is told", async () => {
  const role = "guildhall-work/mission/role";
  await using dir = scratch({ ".gitignore": "*.log", "a.log": "", "a": "" });
  commit(dir, ".");
  dir.put({ [`${role}/a`]: "" });
  commit(dir, role);
  assert.deepEqual((await read(dir.root)).ignored.map(({ path }) => path), ["guildhall-work/"]);
  assert.match((await read(dir.at(role))).warnings[0], /command may have written there/);
  {
    dir.put({ ".git/home/work/a": "" });
    commit(dir, ".git/home/work");
    using _ = withVariables({ GUILDHALL_HOME: dir.at(".git/home") });
    assert.match((await read(dir.at(".git/home/work"))).warnings[0], /may have written there/);
  }
  const troubles = [
    [{ PATH: dir.at("none") }, /git is not installed/],
    [{ PATH: `${dir.at(".git/bin")}` }, /dubious ownership/],
  ];
  dir.put({ ".git/bin/git": "#!/bin/sh\necho 'fatal: detected dubious ownership' >&2; exit 128" });
  for (const [variables, warning] of troubles) {
    using _ = withVariables(variables);
    const { paths, warnings } = await read(dir.root);
    assert.deepEqual(paths, [".gitignore", "a"]);
    assert.match(warnings[0], warning);
  }
});

Deno.test("a mission carries links at version 2 only, and names all that it leaves out", async () => {
  await using dir = scratch({
    ".gitignore": "node_modules\n*.pyc",
    "big.bin": "version https://git-lfs.github.com/spec/v1\nsize 1\n",
    "node_modules/a/b": "",
    ...Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`m${n}.pyc`, ""])),
  });
  Deno.symlinkSync("big.bin", dir.at("link"));
  Deno.symlinkSync("..", dir.at("out"));
  const mission = { ...NOTE_MISSION, inputs: [{ path: ".", name: "app" }] };
  const prepared = await prepare(mission, diskFiles(dir.root));
  assert.deepEqual(prepared.terms.features, ["folder-links"]);
  assert.equal(prepared.published[0].ignored.length, 21);
  const [, ignored, skipped, pointer] = publishedLines(prepared);
  assert.equal(ignored, "Left out of app/, each as it is ignored: *.pyc (20), node_modules/.");
  assert.equal(skipped, "app/out is left out: it is a link that leads out of the folder.");
  assert.match(pointer, /LFS pointers .* big\.bin/);
  const pinned = await prepare({ ...mission, rulesVersion: 1 }, diskFiles(dir.root));
  assert.equal(pinned.terms.inputs[0].links, undefined);
  assert.match(pinned.warnings.join(), /app\/link is left out/);
});

Deno.test("on random trees, the files read are those that git would commit", async () => {
  const folder = fc.constantFrom("", "a/", "a/b/", "[x] é/", "-c/");
  const name = fc.constantFrom("f.log", "k.txt", '"q"', "*", " s ", ":(top)", "\ufeffb", "日本");
  const file = fc.record({
    path: fc.tuple(folder, name).map((parts) => parts.join("")),
    kind: fc.constantFrom("plain", "executable", "link"),
    state: fc.constantFrom("tracked", "untracked", "deleted"),
  });
  const rules = fc.subarray(["*.log", "!f.*", "b/", "/k.txt", "a/*", "?q*", "!b"])
    .map((lines) => lines.join("\n"));
  const files = fc.uniqueArray(file, { selector: ({ path }) => path, maxLength: 14, size: "max" });
  const property = fc.asyncProperty(files, rules, rules, rules, async (files, top, inner, own) => {
    await using dir = scratch({ "a/keep": "" });
    for (const { path, kind } of files) {
      dir.put({ [path]: kind === "executable" ? "#!" : path });
      if (kind !== "link") continue;
      Deno.removeSync(dir.at(path));
      Deno.symlinkSync("./target", dir.at(path));
    }
    dir.git(".", "init", "-q");
    const added = files.filter(({ state }) => state !== "untracked").map(({ path }) => path);
    dir.git(".", "--literal-pathspecs", "add", "--", "a/keep", ...added);
    for (const { path, state } of files) if (state === "deleted") Deno.removeSync(dir.at(path));
    dir.put({ ".gitignore": top, "a/.gitignore": inner, ".git/info/exclude": own });
    const ours = [await read(dir.root), await read(dir.at("a"))];
    dir.git(".", "add", "-A");
    for (const [index, from] of [".", "a"].entries()) {
      const staged = dir.git(from, "ls-files", "-zs").split("\0").slice(0, -1);
      const hashed = ours[index].files.map(({ path, bytes, executable, link }) => {
        const id = createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
        return `${link ? 120000 : executable ? 100755 : 100644} ${id} 0\t${path}`;
      });
      assert.deepEqual(hashed.sort(), staged.sort());
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
