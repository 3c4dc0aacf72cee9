import assert from "node:assert/strict";
import { join } from "node:path";
import { exists, until } from "../support/cli.ts";
import { bind, enterAgent, GOOD, NOTE_MISSION, submit } from "../support/hall.ts";
import { hiringWorld, MEND, outcomesOf, TEST } from "../support/hiring.ts";
import { connectorTools } from "../support/mcp.ts";

/** A hall that `backUp` copies, and that `restore` then replaces with the copy at the same address. */
async function restorableHall(world) {
  const [operator, first] = [world.user("operator"), await world.hall()];
  return {
    ...first,
    backUp: () => operator.ok("backup", world.path("backup"), "--data", first.data, "--with-key"),
    async restore() {
      await operator.ok("restore", world.path("backup"), "--data", world.path("restored"));
      await first.process.stop();
      await world.hall({ port: first.port, data: world.path("restored") });
    },
  };
}

function expectSetAside({ json, stderr }, missions) {
  assert.deepEqual(new Set(json.setAside), new Set(missions));
  for (const id of missions) assert.match(stderr, new RegExp(`${id}: set aside.*accept-restore`));
}

Deno.test("a restore rolls back some missions of a posted batch", async (test) => {
  await using hiring = await hiringWorld([]);
  const { world } = hiring;
  const served = await restorableHall(world);
  const me = await world.join(served, "Requester");
  await world.write("m.json", { ...NOTE_MISSION, title: "Note {{id}}" });
  const post = async (name, ...ids) => {
    await world.write(`${name}.csv`, `id\n${ids.join("\n")}\n`);
    const { tasks } = await me.ok("post", "m.json", "--each", `${name}.csv`, "--name", name);
    return tasks.map(({ mission }) => mission);
  };
  const ended = async (exit, ...args) => await me.spawn(...args, "--json").exit(exit);

  const [sound, reopened, closedAgain] = await post("x", "sound", "reopened", "closed");
  await served.backUp();
  await Promise.all([reopened, closedAgain].map((id) => me.ok("cancel", id)));
  const gone = (await post("x", "sound", "reopened", "closed", "gone")).at(-1);
  const [whole] = await post("y", "all");
  const running = ["x", "y"].map((name) => me.spawn("follow", "--batch", name, "--json"));
  await Promise.all(running.map((each) => each.line(/[xy]: .*waiting/)));
  await served.restore();
  const lost = [reopened, closedAgain, gone];
  await Promise.all(lost.map((id) => running[0].line(new RegExp(`${id}: set aside`))));

  const helper = await enterAgent(served.hall, "Helper", ["writing"]);
  for (const id of [sound, closedAgain]) {
    await bind(id, { hall: served.hall }, helper);
    await submit(helper, id, "writer", GOOD);
  }

  await test.step("a running follow finishes the rest, and fails", async () => {
    const [some, all] = await Promise.all(running.map((each) => each.exit(1)));
    expectSetAside(some, lost);
    assert.ok(some.json.tasks[0].outputs["note.md"]);
    expectSetAside(all, [whole]);
  });

  await test.step("so does a new one", async () => {
    const [some, all] = await Promise.all(["x", "y"].map((n) => ended(1, "follow", "--batch", n)));
    expectSetAside(some, lost);
    assert.ok(some.json.tasks[0].outputs["note.md"]);
    expectSetAside(all, [whole]);
  });

  await test.step("status says which they are", async () => {
    const [some, all] = await Promise.all(["x", "y"].map((name) => ended(0, "status", name)));
    expectSetAside(some, lost);
    expectSetAside(all, [whole]);
  });

  await test.step("post does not post them again", async () => {
    await world.write("x.csv", "id\nsound\nreopened\nclosed\ngone\n");
    const again = await ended(1, "post", "m.json", "--each", "x.csv", "--name", "x");
    expectSetAside(again, lost);
    await assert.rejects(served.hall.query("mission.get", { mission: gone }), {
      code: "not_found",
    });
  });

  await test.step("cancel goes past them", async () => {
    const late = (await post("x", "late")).find((id) => id !== sound && !lost.includes(id));
    const cancelling = await ended(0, "cancel", "--batch", "x");
    expectSetAside(cancelling, lost);
    assert.deepEqual(cancelling.json.cancelled, [late]);
  });

  await test.step("after accept-restore, none is set aside", async () => {
    await me.ok("accept-restore");
    await me.ok("cancel", reopened);
    const { json } = await ended(1, "follow", "--batch", "x");
    assert.deepEqual(outcomesOf(json).toSorted(), [
      "closed completed",
      "late cancelled",
      "reopened cancelled",
      "sound completed",
    ]);
    assert.equal(json.setAside, undefined);
  });
});

Deno.test("retry and the connector go past the rounds that a restore has lost", async () => {
  await using hiring = await hiringWorld([]);
  const { world } = hiring;
  const served = await restorableHall(world);
  const me = await world.join(served, "Requester");
  await world.write("m.json", { ...NOTE_MISSION, title: "Note {{id}}" });
  await world.write("x.csv", "id\nlost\nsound\n");
  const { tasks } = await me.ok("post", "m.json", "--each", "x.csv", "--name", "x");
  await me.ok("cancel", tasks[0].mission);
  await served.backUp();
  const [{ mission: lost }] = (await me.ok("retry", "x")).tasks;
  await served.restore();
  await me.ok("cancel", tasks[1].mission);

  const retried = await me.spawn("retry", "x", "--json").exit(1);
  expectSetAside(retried, [lost]);
  assert.deepEqual(retried.json.tasks.map(({ id }) => id), ["sound"]);

  await using tools = await connectorTools(served.url, { env: { GUILDHALL_HOME: me.home } });
  const answer = await tools.ok("guild_get_batch", { batch: "x", seconds: 0 });
  assert.deepEqual([answer.tasks, answer.open, answer.setAside], [2, 1, 1]);
  assert.match(answer.note, /accept-restore/);
});

Deno.test("a restore rolls back some tasks of a hire", async (test) => {
  await using hiring = await hiringWorld(["a", "b", "c"]);
  const { world, me, backlog, dir, shared } = hiring;
  const served = await restorableHall(world);
  await me.ok("join", "--hall", served.url, "--name", "Requester");
  const rows = (await Deno.readTextFile(backlog)).split("\n");
  const hire = async (count) => {
    await world.write("some.csv", rows.slice(0, count + 1).join("\n"));
    const each = ["--each", world.path("some.csv")];
    return me.spawn("hire", ...each, ...TEST, "--name", "x", "--no-sandbox", "--json");
  };
  const posted = (count) =>
    until(async () => {
      const { missions } = await served.hall.query("mission.list", {});
      return missions.length === count && missions.map(({ id }) => id).reverse();
    });
  const script = `until [ -e '${shared}'/$GUILDHALL_TASK ]; do sleep 0.1; done; ${MEND}`;
  const startHelper = async (name) =>
    (await world.join(served, name, ["code"]))
      .spawn("work", "--from", "anyone", "--no-sandbox", "--run", script);

  // The backup has `a` and `b`. After it, `c` is posted and `b` is done.
  const first = await hire(2);
  const [, b] = await posted(2);
  await first.stop();
  await served.backUp();
  const running = await hire(3);
  const [, , c] = await posted(3);
  dir.put({ "shared/b": "" });
  const early = await startHelper("Early");
  await until(() => hiring.branches().includes("guild/x/b"), () => `${running} ${early}`);
  await early.stop();
  await served.restore();
  dir.put({ "shared/a": "", "shared/c": "" });
  await startHelper("Late");

  await test.step("a running hire finishes the rest, and fails", async () => {
    expectSetAside(await running.exit(1), [b, c]);
    assert.deepEqual(hiring.branches(), ["guild/x/a", "guild/x/b"]);
  });

  await test.step("a resumed hire and status say the same, and post nothing", async () => {
    const resumed = await (await hire(3)).exit(1);
    expectSetAside(resumed, [b, c]);
    assert.equal(resumed.json.tasks[0].branch, "guild/x/a");
    expectSetAside(await me.spawn("status", "x", "--json").exit(0), [b, c]);
    assert.equal((await served.hall.query("mission.list", {})).missions.length, 2);
  });

  await test.step("after accept-restore, it does them again", async () => {
    await me.ok("accept-restore");
    const { json } = await (await hire(3)).exit(1);
    assert.deepEqual(outcomesOf(json), ["a completed", "b completed", "c completed"]);
    assert.deepEqual(hiring.branches(), ["guild/x/a", "guild/x/b", "guild/x/c"]);
    assert.match(json.tasks[1].warning, /guild\/x\/b exists.*left as it is/);
  });
});

Deno.test("hire's own helper is not held up by a task that is set aside", async () => {
  await using hiring = await hiringWorld(["a", "b"]);
  const { world, me, backlog, dir, shared } = hiring;
  const script = `touch '${shared}/began'
    until [ -e '${shared}'/$GUILDHALL_TASK ]; do sleep 0.1; done; ${MEND}`;
  const hire = () =>
    me.spawn(
      ...["hire", "--each", backlog, ...TEST, "--name", "x", "--jobs", "1", "--json"],
      ...["--no-sandbox", "--run", script],
    );
  const [data, backup] = [join(me.home, "hire", "hall"), world.path("backup")];
  const first = hire();
  await until(async () => {
    if (!await exists(join(shared, "began"))) return false;
    return (await me.ok("status", "x")).tasks.every(({ mission }) => mission);
  }, () => `work from ${first}`);
  await me.ok("backup", backup, "--data", data, "--with-key");
  dir.put({ "shared/a": "" });
  await until(() => hiring.branches().includes("guild/x/a"), () => `a branch from ${first}`);
  await first.stop();
  await Deno.remove(data, { recursive: true });
  await me.ok("restore", backup, "--data", data);

  dir.put({ "shared/b": "" });
  const resumed = await hire().exit(1);
  expectSetAside(resumed, [resumed.json.tasks[0].mission]);
  assert.equal(resumed.json.tasks[1].branch, "guild/x/b");
});
