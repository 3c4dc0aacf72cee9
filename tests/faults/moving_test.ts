import assert from "node:assert/strict";
import { entriesOfFile, restoreStore } from "../../main.ts";
import { timer } from "../../actors/runtime/timers.ts";
import { until } from "../support/cli.ts";
import { as, bind, NOTE_MISSION, post, sharedStore, testHall } from "../support/hall.ts";

// What needs a KV server is in move.ts.

Deno.test("a restore that is cut short opens as no hall, and can be run again", async () => {
  await using from = await sharedStore();
  await using to = await sharedStore();
  let mission;
  {
    await using t = await testHall(from.settings);
    mission = await post(await t.agent("Requester"), NOTE_MISSION);
  }
  const restore = (entries) => restoreStore({ entries, takenAt: Date.now() }, to.settings.kv);
  async function* cutShort() {
    yield* entriesOfFile(from.settings.kv);
    throw new Error("The line went dead");
  }
  const moved = { ...from.settings, kv: to.settings.kv };
  await assert.rejects(restore(cutShort()), /went dead/);
  await assert.rejects(testHall(moved), /restore into this store has not finished/);

  await restore(entriesOfFile(from.settings.kv));
  await assert.rejects(restore(entriesOfFile(from.settings.kv)), /is not empty/);
  await using t = await testHall(moved);
  assert.equal((await t.hall.query("mission.get", { mission })).posting.title, NOTE_MISSION.title);
});

Deno.test("the pause of a backup that died ends by itself, and costs a helper no time", async () => {
  await using shared = await sharedStore();
  await using t = await testHall(shared.settings);
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  const deadline = async () =>
    (await t.hall.query("agent.wait", { agent: helper.id, timeoutMs: 0 })).duties[0].deadline;
  const before = await deadline();

  using kv = await Deno.openKv(shared.settings.kv);
  await kv.set(timer(t.now(), "pause", String(t.now())).key, true);
  const paused = t.settle();
  const say = async () => (await as(helper, mission)).say("Anyone there?");
  const refusal = await until(() => say().then(() => undefined, (error) => error));
  assert.deepEqual([refusal.code, /backed up/.test(refusal.message)], ["busy", true]);
  t.clock.now += 20_000;
  await paused;
  await say();
  assert.equal(await deadline() - before, 20_000);
});
