import assert from "node:assert/strict";
import { Names } from "../../cli/output/names.ts";
import { WaitNotices } from "../../cli/output/wait_notices.ts";
import { cliWorld, until } from "../support/cli.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../support/hall.ts";

Deno.test("a follower names each wait, its age and the helpers that fit, and then keeps quiet", async () => {
  await using t = await testHall({ clock: { now: Date.now() - 300_000 } });
  const early = await t.agent("Asker");
  const id = await post(early, NOTE_MISSION);
  const pen = await t.agent("Pen", ["writing"]);
  await t.hall.query("agent.wait", { agent: pen.id });
  const moves = await as(early, id);
  early.now = () => t.now() + 120_000;
  const lines = [];
  using notices = new WaitNotices(moves, new Names(), (line) => lines.push(line), [1, 3_600_000]);
  const next = async () => {
    const count = lines.length;
    await moves.mirror.sync();
    notices.update();
    return await until(() => lines[count]);
  };

  assert.match(
    await next(),
    /Waiting for helpers to apply: 2m so far, 23h58m left\. Active helpers that fit: 1 for writer\.$/,
  );
  notices.update();
  await bind(id, early, pen);
  assert.match(await next(), /Waiting for Pen \(.*\) to work on writer: 2m so far, 23h58m left\.$/);
  await (await as(pen, id)).release("writer");
  assert.match(await next(), /another helper to take writer: .* fit: 0 for writer\.$/);
  assert.equal(lines.length, 3);
});

Deno.test("list and show say whom a mission waits for, also where the hall does not", async () => {
  await using world = await cliWorld();
  await using t = await testHall();
  const [asker, pen] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const id = await post(asker, NOTE_MISSION);
  await bind(id, asker, pen);
  const waits = [{ what: "work", agent: pen.id, role: "writer" }];
  assert.deepEqual((await t.hall.query("mission.list", {})).missions[0].waits, waits);
  assert.deepEqual((await t.hall.query("mission.get", { mission: id })).waits, waits);

  await using older = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (got) => {
    const { pathname, search } = new URL(got.url);
    const { method, headers, body } = got;
    const answer = await fetch(t.url + pathname + search, { method, headers, body });
    const data = JSON.parse(await answer.text(), (key, each) => key === "waits" ? undefined : each);
    return Response.json(data, { status: answer.status });
  });
  const user = await world.join({ url: `http://127.0.0.1:${older.addr.port}` }, "Reader");
  assert.match((await user.run("list")).stdout, /\(waits for Pen \(.*\) to work on writer\)/);
  assert.match((await user.run("show", id)).stdout, /It waits for Pen \(.*\) to work on writer\./);
});
