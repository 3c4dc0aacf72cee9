import assert from "node:assert/strict";
import { join } from "node:path";
import { hiringWorld, MEND, outcomesOf, TEST } from "../support/hiring.ts";
import { sandboxTest } from "../support/sandbox.ts";

sandboxTest("a backlog becomes branches, and what failed is retried", async (t) => {
  await using hiring = await hiringWorld(["a", "b", "c"]);
  const { world, dir, repo, git, me, from, helper, runs } = hiring;
  dir.put({
    "my repo/values/a": "staged\n",
    "my repo/notes.txt": "untracked\n",
    "my repo/held/tests/secret.sh": 'check secret-name "$(tail -n 1 values/a)" done\n',
  });
  git("add", "values/a");
  git("branch", "guild/x/c");
  const backlog = await world.write(
    "tasks.csv",
    `id,task,fix,hidden\na,Finish a,is-a,${repo}/held\nb,Finish b,is-b,\nc,Finish c,is-c,\n`,
  );
  const script = `cp BRIEF.md "$SHARED/$GUILDHALL_TASK.md"
    grep -rhoE "(secret|is)[-](name|a)" . '${repo}' >> "$SHARED/found" 2>/dev/null
    if [ $GUILDHALL_TASK = b ] && [ ! -e "$SHARED/mended" ]; then echo no >> inputs/repo/values/b
    else ${MEND}; fi`;
  const hire = ["hire", "--each", backlog, ...TEST, "--name", "x", ...helper(script), "--json"];
  // The shared folder is named from here, and must be found when retry is run from elsewhere.
  hire[hire.indexOf("--share-rw") + 1] = "../../shared";
  const state = () => [
    git("status", "--porcelain"),
    git("ls-files", "--stage"),
    git("rev-parse", "HEAD", "--symbolic-full-name", "HEAD"),
    dir.text("my repo/values/a"),
  ];
  const [before, base] = [state(), git("rev-parse", "HEAD")];
  const inside = from(join(repo, "values"));
  const { json, stderr } = await inside.spawn(...hire).exit(1);
  const [a, b, c] = json.tasks;

  await t.step("the answer says how each ended", () => {
    assert.deepEqual([json.batch, json.base], ["x", base]);
    assert.deepEqual(outcomesOf(json), ["a completed", "b failed", "c completed"]);
    assert.deepEqual(json.tasks.map(({ branch }) => branch), ["guild/x/a", null, null]);
    assert.match(a.shown, /1 hidden/);
    assert.match(b.why.join(), /is-b/);
    assert.match(stderr, /not committed: "values\/a", "notes.txt"\./);
  });

  await t.step("after a failure, it says where a command finds the repository", async () => {
    assert.match((await me.run("status", "x")).stdout, /--run starts .* \.\/inputs\/repo/);
  });

  await t.step("a branch is one commit on HEAD, and nothing else is touched", () => {
    assert.equal(git("rev-parse", "guild/x/a^"), base);
    assert.equal(git("show", "guild/x/a:values/a"), "open\ndone");
    assert.match(
      git("log", "-1", "--format=%B", "guild/x/a"),
      /^Finish a\n\nGuildhall-Receipt: sha256:\w{64}$/,
    );
    assert.deepEqual(state(), before);
  });

  await t.step("a branch that exists is left alone, and apply gives the work another", async () => {
    assert.equal(git("rev-parse", "guild/x/c"), base);
    assert.ok(c.warning.includes(`guildhall apply ${c.mission} --branch`));
    await me.ok("apply", c.mission, "--branch", "other");
    assert.equal(git("show", "other:values/c"), "open\ndone");
  });

  await t.step("hidden tests do not reach the helper", () => {
    assert.deepEqual(new Set(dir.text("shared/found").trim().split("\n")), new Set(["is-a"]));
  });

  await t.step("the same command does nothing twice, and makes a missing branch", async () => {
    const ran = runs();
    git("branch", "-D", "guild/x/c");
    const again = (await inside.spawn(...hire).exit(1)).json;
    assert.deepEqual(again.tasks.map(({ mission }) => mission), [a.mission, b.mission, c.mission]);
    assert.equal(again.tasks[2].branch, "guild/x/c");
    assert.deepEqual(runs(), ran);
  });

  await t.step("retry remembers the flags, gives the reasons, and runs anywhere", async () => {
    const ran = runs();
    dir.put({ "shared/mended": "" });
    const again = await from(world.folder).ok("retry", "x", "--merge", "all");
    assert.deepEqual(again.tasks.map(({ round }) => round), [1, 2, 1]);
    assert.deepEqual(runs(), [...ran, "b"].sort());
    assert.ok(dir.text("shared/b.md").includes(b.why.at(-1)));
    assert.deepEqual(again.merge.merged, ["a", "b", "c"]);
    assert.equal(git("diff", "--name-only", "main", "all"), "values/a\nvalues/b\nvalues/c");
    assert.deepEqual(state(), before);
  });

  await t.step("its evidence passes an audit, and counts in stats", async () => {
    await world.write("dossier.json", (await me.spawn("export", a.mission).exit(0)).stdout);
    assert.equal((await me.ok("audit", world.path("dossier.json"))).verdict, "pass");
    assert.match((await me.spawn("stats").exit(0)).stdout, /script/);
  });
});

sandboxTest("ids and words stay text, in a shallow clone with a detached HEAD", async () => {
  await using hiring = await hiringWorld([], { "tests/ok.sh": "", "notes": "" });
  const { world, dir, repo, git, from, helper, runs } = hiring;
  git("commit", "-qm", "Second", "--allow-empty");
  dir.git("", "clone", "-q", "--depth=1", `file://${repo}`, "shallow");
  dir.git("shallow", "checkout", "-q", "--detach");
  const mark = dir.at("shared/mark");
  const ids = ["../../up", `$(touch mark) 'x' "y"`, "--force"];
  const task = `-n \`touch ${mark}\` $(touch ${mark}) "'\x1b[2J{{id}}\n\nGuildhall-Receipt: forged`;
  const backlog = await world.write("tasks.json", ids.map((id) => ({ id, task })));
  const { stdout, stderr } = await from(dir.at("shallow")).spawn(
    ...["hire", "--each", backlog, ...TEST, "--name", "x"],
    ...helper(`printf '%s' "$GUILDHALL_TASK" > inputs/repo/notes`),
  ).exit(0);
  assert.match(stderr, /3 tasks can only be checked for keeping the suite green/);
  assert.match(stdout, /only.* green/);
  assert.ok(!(stdout + stderr).includes("\x1b"));
  assert.deepEqual(runs(), ids.toSorted());
  assert.throws(() => Deno.statSync(mark));
  const branches = stdout.match(/guild\/x\/\S+/g);
  assert.deepEqual(branches.map((name) => dir.git("shallow", "show", `${name}:notes`)), ids);
  assert.match(
    dir.git("shallow", "log", "-1", "--format=%(trailers:key=Guildhall-Receipt)", branches[0]),
    /^Guildhall-Receipt: sha256:\w{64}$/,
  );
});

sandboxTest("an unsound task is refused in the flags' words, before any helper runs", async () => {
  await using hiring = await hiringWorld(["a"]);
  const { world, me, helper, runs } = hiring;
  await world.write("empty/readme", "No test.\n");
  const backlog = await world.write("tasks.json", [
    { id: "sound", task: "Do", fix: "is-a" },
    { id: "typo", task: "Do", fix: "is-aa" },
    { id: "passes", task: "Do", fix: "stays" },
    { id: "hollow", task: "Do", hidden: "empty" },
    { id: "broken", task: "Do", test: "no-such-program" },
  ]);
  const { stderr } = await me.spawn("hire", "--each", backlog, ...TEST, ...helper(MEND)).exit(2);
  assert.match(stderr, /"typo": --fix "is-aa" is in no test's id; did you mean "is-a"/);
  assert.match(stderr, /"passes": --fix "stays" passes before any patch/);
  assert.match(stderr, /"hollow": --hidden holds no test/);
  assert.match(stderr, /"broken": --test cannot run/);
  assert.match(stderr, /fresh copy of HEAD.*with --setup/);
  assert.doesNotMatch(stderr, /"sound"|roles\./);
  assert.deepEqual(runs(), []);
});

sandboxTest("--print gives a mission that check takes", async () => {
  await using hiring = await hiringWorld(["a"]);
  const { world, me, helper } = hiring;
  const hire = ["hire", "Finish: a # now", ...TEST, "--allow", "values/*", ...helper(MEND)];
  const { stdout } = await me.spawn(...hire, "--print").exit(0);
  assert.match(stdout, /Finish: a # now/);
  assert.throws(() => Deno.statSync(join(me.home, "hire")));
  await me.ok("check", await world.write("mission.yaml", stdout));
});
