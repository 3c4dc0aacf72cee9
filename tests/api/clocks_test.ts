import assert from "node:assert/strict";
import { HallInstance } from "../../actors/hall.ts";
import { Logger } from "../../actors/runtime/logger.ts";
import { connect } from "../../client/transport/connect.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { until } from "../support/cli.ts";
import {
  as,
  bind,
  GOOD,
  newSeed,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";
import { DAY, HOUR, MINUTE } from "../support/story.ts";

/** A machine whose date can be set apart from the time that passes on it. */
function machine() {
  const [start, lines] = [Date.now(), []];
  const time = { passedMs: 0, aheadMs: 0 };
  const settings = {
    now: () => start + time.passedMs + time.aheadMs,
    monotonic: () => time.passedMs,
    logger: new Logger({ write: (line) => lines.push(line) }),
    heartbeat: true,
  };
  /** Lets time pass in a hall that is up throughout. */
  const run = async (t, ms) => {
    for (const end = time.passedMs + ms; time.passedMs < end; time.passedMs += 2000) {
      await t.settle();
    }
    await t.settle();
  };
  return { time, lines, settings, run };
}

const roleOf = async (t, mission) => (await t.hall.query("mission.get", { mission })).roles[0];
const timeAt = async (t) => (await t.hall.query("hall.get", {})).now;

async function bound(t, time = { work: "10m" }) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const id = await post(requester, { ...NOTE_MISSION, time });
  await bind(id, requester, helper);
  return { id, helper };
}

Deno.test("a jump that lasts is followed as an outage, with or without a heartbeat", async () => {
  for (const heartbeat of [true, undefined]) {
    const { time, lines, settings, run } = machine();
    await using t = await testHall({ ...settings, heartbeat });
    const { id, helper } = await bound(t);
    const start = await timeAt(t);
    time.aheadMs = HOUR;
    await run(t, 58_000);
    assert.equal(await timeAt(t), start + 58_000);
    await run(t, 2000);
    assert.equal(await timeAt(t), start + MINUTE + HOUR);
    const { status, deadline } = await roleOf(t, id);
    assert.equal(status, "working");
    assert.ok(deadline >= start + HOUR + 10 * MINUTE && deadline < start + HOUR + 11 * MINUTE);
    assert.match(lines.join("\n"), /jumped 1h ahead.*\n.*now follows the system's clock, 1h ahead/);
    // The helper's upload is dated by the old time, so it has to measure again.
    await submit(helper, id, "writer", GOOD);
    await t.settle();
    assert.equal((await roleOf(t, id)).status, "accepted");
  }
});

Deno.test("a jump that no outage could cover is never followed", async () => {
  const { time, lines, settings, run } = machine();
  await using t = await testHall(settings);
  const { id } = await bound(t);
  const [start, before] = [await timeAt(t), await roleOf(t, id)];
  time.aheadMs = 365 * DAY;
  await run(t, 3 * MINUTE);
  assert.deepEqual([await timeAt(t), await roleOf(t, id)], [start + 3 * MINUTE, before]);
  assert.match(lines.join(), /jumped 365d ahead.*until the clock is put right/);
});

/** A hall with a role at work, which is stopped and then opened `gapMs` later by its clock. */
async function afterGap(stack, gapMs, terms) {
  const { time, lines, settings, run } = machine();
  const store = stack.use(await sharedStore());
  const open = async () =>
    stack.use(await testHall({ ...store.settings, ...settings, report() {} }));
  const first = await open();
  const { id } = await bound(first, terms);
  const { deadline } = await roleOf(first, id);
  await first.close();
  time.aheadMs = gapMs;
  const t = await open();
  await t.settle();
  return { t, id, deadline, time, lines, run, open };
}

Deno.test("a hall that was down for weeks gives all of that time back", async () => {
  for (const gapMs of [7 * DAY + HOUR, 30 * DAY]) {
    await using stack = new AsyncDisposableStack();
    const { t, id, deadline } = await afterGap(stack, gapMs);
    const role = await roleOf(t, id);
    assert.deepEqual([role.status, role.deadline], ["working", deadline + gapMs]);
  }
});

Deno.test("a gap of over 30 days does not hold up a mission that 30 days save", async () => {
  await using stack = new AsyncDisposableStack();
  const { t, id, deadline } = await afterGap(stack, 30 * DAY + HOUR, { work: "12h" });
  const role = await roleOf(t, id);
  assert.deepEqual([role.status, role.deadline], ["working", deadline + 30 * DAY]);
});

Deno.test("a start a year ahead costs no time, however the clock is put right", async () => {
  for (const restarts of [false, true]) {
    await using stack = new AsyncDisposableStack();
    const { t: wrong, id, deadline, time, lines, run, open } = await afterGap(stack, 365 * DAY);
    assert.match(lines.join(), /365d past the hall's last heartbeat.*if the clock is wrong/);
    time.passedMs += HOUR;
    await wrong.settle();
    if (restarts) await wrong.close();
    time.aheadMs = 0;
    const t = restarts ? await open() : wrong;
    await run(t, 3 * MINUTE);
    const role = await roleOf(t, id);
    assert.equal(role.status, "working");
    assert.ok(role.deadline >= deadline + HOUR && role.deadline < deadline + HOUR + 2 * MINUTE);
  }
});

Deno.test("a gap of over 30 days holds up only older missions, and is believed after a day", async () => {
  await using stack = new AsyncDisposableStack();
  const { t, id, time, run } = await afterGap(stack, 40 * DAY);
  const fresh = await bound(t, { work: "10s" });
  await run(t, 10_000);
  assert.equal((await roleOf(t, fresh.id)).status, "vacant");
  const late = await as(fresh.helper, id);
  await assert.rejects(late.say("Anyone?"), { code: "busy", message: /clock may be wrong/ });
  assert.equal((await roleOf(t, id)).status, "working");
  time.passedMs += DAY;
  await t.settle();
  assert.equal((await roleOf(t, id)).status, "vacant");
});

Deno.test("once a clock is set back, work from before is checked, and new deadlines are true", async () => {
  for (const restarts of [false, true]) {
    const { time, lines, settings, run } = machine();
    await using store = await sharedStore();
    const open = () => testHall({ ...store.settings, ...settings });
    await using first = await open();
    time.aheadMs = HOUR;
    await run(first, MINUTE);
    const early = await bound(first);
    if (restarts) await submit(early.helper, early.id, "writer", GOOD);
    time.aheadMs = 0;
    await using t = restarts ? await first.close().then(open) : first;
    await run(t, restarts ? 6000 : MINUTE + 6000);
    if (!restarts) await submit(early.helper, early.id, "writer", GOOD);
    await run(t, 2000);
    assert.equal((await roleOf(t, early.id)).status, "accepted");
    assert.equal((await t.hall.query("log.checkpoint", {})).size, 1);
    assert.match(lines.join(), /behind the hall's last heartbeat/);

    const late = await bound(t, { work: "10s" });
    await run(t, 10_000);
    assert.equal((await roleOf(t, late.id)).status, "vacant");
  }
});

Deno.test("a pass, a profile and a sign of life hold after the hall's clock has gone back", async () => {
  const { time, settings, run } = machine();
  await using t = await testHall(settings);
  const helper = await connect(t.url, { signer: await signerFromSeed(newSeed()) });
  await helper.enter("Before", ["writing"]);
  time.aheadMs = -HOUR;
  await run(t, MINUTE);
  await helper.hall.query("agent.wait", { agent: helper.id, timeoutMs: 0 });
  assert.equal((await helper.enter("After", ["writing"])).name, "After");

  const requester = await t.agent("Requester");
  const id = await post(requester, { ...NOTE_MISSION, time: { alive: "10m" } });
  await bind(id, requester, helper);
  await (await as(helper, id)).signOfLife("writer");
  time.aheadMs = -2 * HOUR;
  await run(t, MINUTE);
  assert.equal(await (await as(helper, id)).signOfLife("writer"), await timeAt(t) + 10 * MINUTE);
});

Deno.test("a slow heartbeat is no outage while the hall runs, and a failed one is", async () => {
  const kv = await Deno.openKv(":memory:");
  const clock = { now: Date.now() };
  const signer = await signerFromSeed(newSeed());
  const keys = async (name) => await Array.fromAsync(kv.list({ prefix: [name] }));
  const beatenAt = (time) => until(async () => (await kv.get(["heartbeat"])).value === time);
  let trouble;
  const get = kv.get.bind(kv);
  const instance = await HallInstance.open({
    kv: {
      ...Object.fromEntries(["getMany", "list", "atomic", "close"].map((n) => [n, kv[n].bind(kv)])),
      async get(key) {
        const meet = key[0] === "heartbeat" && trouble;
        if (meet) trouble = undefined;
        if (meet) await meet();
        return await get(key);
      },
    },
    signer,
    heartbeat: true,
    now: () => clock.now,
    report() {},
  });
  const answerFor = async (seconds) => {
    for (let second = 0; second < seconds; second++) {
      clock.now += 1000;
      await instance.door("local").query("hall.get", {});
    }
  };
  try {
    for (const [outages, ending] of [[0, () => {}], [1, () => Promise.reject(new Error("full"))]]) {
      const end = (clock.now += 1000) + 8000;
      trouble = () => answerFor(8).then(ending);
      await beatenAt(end);
      assert.equal((await keys("outage")).length, outages);
    }
  } finally {
    await instance.close();
  }
});

Deno.test("a deadline set by an instance that is late to a jump is moved by it too", async () => {
  const { time, settings, run } = machine();
  await using store = await sharedStore();
  await using late = await testHall({ ...settings, ...store.settings });
  const [requester, helper] = [await late.agent("Requester"), await late.agent("H", ["writing"])];
  const id = await post(requester, { ...NOTE_MISSION, time: { work: "10m" } });
  time.aheadMs = HOUR;
  await run(late, 4000);
  // One that starts takes the date as it finds it, and records the gap.
  await (await testHall({ ...settings, ...store.settings })).close();
  await run(late, 2000);
  await bind(id, requester, helper);
  await run(late, 2 * MINUTE);
  assert.equal((await roleOf(late, id)).status, "working");
});
