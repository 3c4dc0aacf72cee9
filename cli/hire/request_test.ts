import assert from "node:assert/strict";
import { relative } from "node:path";
import { scratch } from "../files/test_scratch.ts";
import { Home } from "../home/home.ts";
import { poolFlagsOf, readRequest } from "./request.ts";

function project() {
  const dir = scratch({ "repo/tests/old.sh": "", "repo/code.sh": "" });
  dir.git("repo", "init", "-q");
  dir.git("repo", "add", "-A");
  dir.git("repo", "commit", "-qm", "Start");
  const usual = { sandbox: true, run: "true", test: "make", repo: dir.at("repo/tests") };
  const read = (task, flags) => readRequest(task, { ...usual, ...flags }, new Home(dir.at("home")));
  return { ...dir, read };
}

Deno.test("a row overrides a flag, and the backlog is not warned of as uncommitted", async () => {
  await using dir = project();
  dir.put({
    "repo/todo.csv": "id,task,test,fix,hidden\na,Do a,,,\nb,Do b,make b,x;y,held\n",
    "repo/held/more.sh": "",
  });
  const flags = { each: dir.at("repo/todo.csv"), fix: ["z"] };
  const { plan, warnings } = await dir.read(undefined, flags);
  assert.deepEqual(plan.tasks.map(({ id, test, fix, hidden }) => [id, test, fix, hidden]), [
    ["a", "make", ["z"], undefined],
    ["b", "make b", ["x", "y"], dir.at("repo/held")],
  ]);
  assert.deepEqual([plan.repo, warnings], [dir.at("repo"), []]);
  dir.put({ "repo/code.sh": "changed" });
  assert.match((await dir.read(undefined, flags)).warnings.join(), /not committed: "code.sh"\./);
});

Deno.test("with no --name, the same work has the same name, however it is paced", async () => {
  await using dir = project();
  const nameOf = async (...args) => (await dir.read(...args)).plan.name;
  const name = await nameOf("Do");
  assert.equal(await nameOf("Do", { jobs: 9, budget: 5, merge: "all" }), name);
  assert.notEqual(await nameOf("Do more"), name);
  assert.notEqual(await nameOf("Do", { run: "false" }), name);
});

Deno.test("a request that cannot be met says what is wrong", async () => {
  await using dir = project();
  for (
    const [task, flags, says] of [
      [" ", {}, /either one task or a backlog/],
      ["Do", { each: "todo.csv" }, /either one task or a backlog/],
      ["Do", { test: undefined }, /how to test "task"/],
      ["Do", { run: undefined }, /Nobody is named/],
      ["Do", { hidden: dir.at("repo/tests") }, /is committed, so helpers would read it/],
      ["Do", { hidden: dir.at("absent") }, /no folder of hidden tests/],
      ["Do", { name: "../up" }, /--name/],
    ]
  ) await assert.rejects(dir.read(task, flags), says);
});

Deno.test("paths are remembered whole, and programs and addresses as they are", async () => {
  await using dir = scratch();
  const near = relative(".", dir.root);
  const flagsWith = (path) => ({
    ...{ sandbox: true, share: [path, "sh", "~/x"], shareRw: [path] },
    allowGit: [path, "https://git.example/"],
  });
  assert.deepEqual(poolFlagsOf(flagsWith(near)), flagsWith(dir.root));
});
