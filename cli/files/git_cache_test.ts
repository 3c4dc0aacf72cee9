import assert from "node:assert/strict";
import { GitCache } from "./git_cache.ts";
import { scratch } from "./test_scratch.ts";

const NEVER = new AbortController().signal;

Deno.test("the cache keeps within its limits, and the least recently used go first", async () => {
  await using dir = scratch();
  const cache = new GitCache(dir.root, { entries: 2, bytes: 10 });
  const made = [];
  let age = 100;
  for (const key of ["a", "b", "a", "c", "a", "b", "far too large", "far too large", "a"]) {
    await cache.with([key], {
      make: (folder) => (made.push(key), Deno.writeTextFile(`${folder}/file`, key)),
      async use(folder) {
        assert.equal(await Deno.readTextFile(`${folder}/file`), key);
        await Deno.utime(folder, ++age, age);
      },
    }, NEVER);
  }
  assert.deepEqual(made, ["a", "b", "c", "b", "far too large", "far too large"]);
});

Deno.test("a process holds an entry while it fills it, and its death leaves no half", async () => {
  await using dir = scratch();
  const script = `import { GitCache } from "${import.meta.resolve("./git_cache.ts")}";
    await new GitCache(Deno.args[0]).with(["key"], { async make(folder) {
      Deno.writeTextFileSync(folder + "/half", "");
      console.log("filling");
      await new Promise((done) => setTimeout(done, 60_000));
    } }, new AbortController().signal);`;
  const args = ["eval", script, dir.root];
  await using child = new Deno.Command(Deno.execPath(), { args, stdout: "piped" }).spawn();
  for await (const _ of child.stdout) break;
  let names;
  const steps = {
    make: (folder) => Deno.writeTextFile(`${folder}/whole`, ""),
    use: async (folder) => names = await Array.fromAsync(Deno.readDir(folder), ({ name }) => name),
  };
  await assert.rejects(new GitCache(dir.root).with(["key"], steps, AbortSignal.timeout(100)));
  child.kill("SIGKILL");
  await new GitCache(dir.root).with(["key"], steps, NEVER);
  assert.deepEqual(names, ["whole"]);
});
