import assert from "node:assert/strict";
import { testKv } from "./test_kv.ts";
import { timer, Timers } from "./timers.ts";

async function timersOf(db, writes, handlers) {
  const store = db.instance();
  await store.commit({ writes });
  const [clock, reports] = [{ now: 0 }, []];
  const timers = new Timers(store, () => clock.now, handlers, (_, what) => reports.push(what));
  const settleAt = (now) => {
    clock.now = now;
    return timers.settle();
  };
  return { timers, reports, settleAt };
}

Deno.test("a timer fires when it is due, and not after its key is gone", async () => {
  using db = await testKv();
  const fired = [];
  const { timers, settleAt } = await timersOf(
    db,
    [timer(10, "bell", "a"), timer(11, "bell", "b")],
    {
      bell: async ({ key, subject }) => fired.push(subject) && await db.kv.delete(key),
    },
  );
  assert.deepEqual(await Array.fromAsync(timers.subjects("bell")), ["a", "b"]);
  for (const [now, expected] of [[9, []], [10, ["a"]], [999_999, ["a", "b"]]]) {
    await settleAt(now);
    assert.deepEqual(fired, expected);
  }
});

Deno.test("a failing timer fires again after growing pauses, and at once on another instance", async () => {
  using db = await testKv();
  const handlers = { bell: () => Promise.reject(new Error("cracked")) };
  const { reports, settleAt } = await timersOf(db, [timer(0, "bell", "a")], handlers);
  for (const [now, tries] of [[0, 1], [249, 1], [250, 2], [749, 2], [750, 3]]) {
    await settleAt(now);
    assert.equal(reports.length, tries);
  }
  const other = await timersOf(db, [], handlers);
  await other.settleAt(750);
  assert.deepEqual(other.reports, ["bell timer of a"]);
});

Deno.test("a timer of an unknown kind, or one that throws at once, stops no other", async () => {
  using db = await testKv();
  const writes = ["alien", "broken", "sound"].map((kind) => timer(0, kind, "a"));
  const { reports, settleAt } = await timersOf(db, writes, {
    broken: () => assert.fail(),
    sound: ({ key }) => db.kv.delete(key),
  });
  await settleAt(0);
  assert.deepEqual(reports, ["alien timer of a", "broken timer of a"]);
  assert.equal((await db.keys("timer")).length, 2);
});

Deno.test("a full lane queues its own kind, and holds up no other", async () => {
  using db = await testKv();
  const [eligibility, rung] = [Promise.withResolvers(), Promise.withResolvers()];
  let started = 0;
  const writes = Array.from({ length: 100 }, (_, n) => timer(0, "check", `${n}`));
  const { timers } = await timersOf(db, [...writes, timer(0, "deadline", "a")], {
    async check({ key }) {
      started++;
      await eligibility.promise;
      await db.kv.delete(key);
    },
    deadline: ({ key }) => db.kv.delete(key).then(rung.resolve),
  });
  await timers.sweep();
  await rung.promise;
  assert.deepEqual([await timers.sweep(), started], [0, 32]);
  eligibility.resolve();
  await timers.settle();
  assert.deepEqual([started, await db.keys("timer")], [100, []]);
  await timers.stop();
  assert.equal(timers.fire(timer(0, "check", "late").key), false);
});
