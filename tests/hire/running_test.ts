import assert from "node:assert/strict";
import { until } from "../support/cli.ts";
import { hiringWorld, MEND, outcomesOf, TEST } from "../support/hiring.ts";
import { sandboxTest } from "../support/sandbox.ts";

const HOLD = 'echo holding; until [ -e "$SHARED/go" ]; do sleep 0.2; done';

sandboxTest("a running batch is watched, answered, stopped and resumed", async (t) => {
  await using hiring = await hiringWorld(["a", "b"]);
  const { dir, git, me, backlog, helper, runs } = hiring;
  const script = `if [ $GUILDHALL_TASK = b ]; then ${MEND}; ${HOLD}
    elif grep -q "Use the blue one" BRIEF.md; then ${MEND}
    else echo "Which one?" > QUESTION.md; fi`;
  const hire = ["hire", "--each", backlog, ...TEST, "--name", "x", "--jobs", "2"]
    .concat(helper(script));
  const first = me.spawn(...hire);

  await t.step("a question is printed, and say answers it", async () => {
    const [, mission] = await first.line(/a asks:\n {2}\| Which one\?\n.*guildhall say (\S+)/);
    await me.ok("say", mission, "Use the blue one");
    await until(() => hiring.branches().includes("guild/x/a"));
  });

  await t.step("its link opens its page, which nobody else can read", async () => {
    const [, link] = await first.line(/Watch the batch x at (\S+)/);
    const { origin } = new URL(link);
    const signIn = { method: "POST", body: new URLSearchParams(), headers: { origin } };
    const { headers, body } = await fetch(link, { ...signIn, redirect: "manual" });
    await body?.cancel();
    const page = new URL(headers.get("location"), link);
    const read = async (cookie) => await (await fetch(page, { headers: { cookie } })).text();
    const row = /href="\/missions\/\w+/;
    assert.match(await read(headers.getSetCookie()[0].split(";")[0]), row);
    assert.doesNotMatch(await read(""), row);
  });

  await t.step("status, show and logs see it, and a second hire of it is refused", async () => {
    const status = await me.ok("status", "x");
    assert.deepEqual(outcomesOf(status), ["a completed", "b null"]);
    const { mission } = status.tasks[1];
    assert.match((await me.spawn("show", mission).exit(0)).stdout, /Finish b/);
    assert.match((await me.spawn("logs", mission).exit(0)).stdout, /holding/);
    assert.match((await me.spawn(...hire).exit(2)).stderr, /running in another process/);
  });

  await t.step("another batch runs beside it", async () => {
    const other = ["hire", "Finish b", ...TEST, "--fix", "is-b", "--name", "y"];
    await me.ok(...other, "--run", "echo done >> inputs/repo/values/b");
    assert.deepEqual(hiring.branches(), ["guild/x/a", "guild/y/task"]);
  });

  await t.step("after Ctrl-C, a script that was cut off starts on a clean tree", async () => {
    assert.equal(await first.stop("SIGINT"), 1);
    assert.match(first.stdout, /Stopped\. Run the same command/);
    dir.put({ "shared/go": "" });
    await me.ok(...hire);
    assert.deepEqual(runs(), ["a", "a", "b", "b"]);
    assert.equal(git("show", "guild/x/b:values/b"), "open\ndone");
  });
});

sandboxTest("--time and cancel end a task, and a killed retry keeps its round", async () => {
  await using hiring = await hiringWorld(["a"]);
  const { me, backlog, helper, runs } = hiring;
  const hire = ["hire", "--each", backlog, ...TEST, "--name", "x", ...helper(HOLD)];
  const { stdout } = await me.spawn(...hire, "--time", "1s").exit(1);
  assert.match(stdout, /stopped after 1s, the limit that --time sets/);

  const retry = async (...flags) => {
    const { length } = runs();
    const process = me.spawn("retry", "x", "--json", ...flags);
    await until(() => runs().length > length, () => `a run of ${process}`);
    return process;
  };
  await (await retry("--time", "1h")).stop("SIGKILL");
  const resumed = await retry();
  assert.equal((await me.ok("cancel", "--batch", "x")).cancelled.length, 1);
  const { json: { tasks: [task] } } = await resumed.exit(1);
  assert.deepEqual([task.outcome, task.round], ["cancelled", 2]);
});

sandboxTest("--budget starts nothing new once it is spent, even after resuming", async () => {
  await using hiring = await hiringWorld(["a", "b", "c"]);
  const { me, backlog, helper, runs } = hiring;
  const hire = (budget) =>
    me.spawn(
      ...["hire", "--each", backlog, ...TEST, "--jobs", "1", "--budget", budget],
      ...helper(`${MEND}; echo '{"costUsd": 1}' > usage.json`),
    );
  for (const _ of ["first", "resumed"]) {
    assert.match((await hire("0.5").exit(1)).stdout, /The budget is spent/);
    assert.equal(runs().length, 1);
    assert.equal(hiring.branches().length, 1);
  }
  await hire("10").exit(0);
  assert.deepEqual(runs(), ["a", "b", "c"]);
  assert.deepEqual(JSON.parse(await Deno.readTextFile(`${me.home}/format.json`)), { format: 1 });
});

sandboxTest("a task that one harness fails goes to the next, with the reasons", async () => {
  await using hiring = await hiringWorld(["a"]);
  const { world, dir, repo, backlog, shared } = hiring;
  // Whichever is first does it wrong. Its model is never called, so any listener will do.
  await using model = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(),
  );
  const harness = (name) => ({
    program: "true",
    providers: { local: { keys: ["LOCAL_KEY"], url: `http://127.0.0.1:${model.addr.port}` } },
    command: `cd '${shared}'; [ -e first ] || echo ${name} > first; first=$(cat first); cd -
      if [ $first = ${name} ]; then echo wrong >> inputs/repo/values/a
      else cp BRIEF.md '${shared}'; ${MEND}; fi`,
  });
  await world.write("homes/me/harnesses.yaml", { one: harness("one"), two: harness("two") });
  const { tasks: [task] } = await world.user("me", { LOCAL_KEY: "none" }).ok(
    ...["hire", "--repo", repo, "--each", backlog, ...TEST, "--with", "one,two"],
    ...["--share-rw", shared, "--no-sandbox"],
  );
  assert.deepEqual([task.holder.name, dir.text("shared/first").trim()].sort(), ["one", "two"]);
  assert.match(dir.text("shared/BRIEF.md"), /earlier holder[^]*is-a/i);
  assert.equal(hiring.git("show", `${task.branch}:values/a`), "open\ndone");
});
