import assert from "node:assert/strict";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { NOTE_MISSION, post, sharedStore, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

/** The first parts of the keys that `action` reads from any KV of this process, and its commits. */
async function costOf(action) {
  const cost = { reads: [], commits: 0 };
  const { get, list, atomic } = Deno.Kv.prototype;
  Object.assign(Deno.Kv.prototype, {
    get(key, options) {
      cost.reads.push(key[0]);
      return get.call(this, key, options);
    },
    list(range, options) {
      cost.reads.push(range.prefix[0]);
      return list.call(this, range, options);
    },
    atomic() {
      cost.commits++;
      return atomic.call(this);
    },
  });
  try {
    await action();
  } finally {
    Object.assign(Deno.Kv.prototype, { get, list, atomic });
  }
  return cost;
}

/** A wait of `agent` on `hall`, which is brief unless told otherwise. */
const wait = (hall, agent, more) =>
  hall.query("agent.wait", { agent: agent.id, timeoutMs: 1, ...more });

Deno.test("a renewal reads nothing, until a hint bears on it or nothing has confirmed it", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const other = await t.agent("Other", ["drawing"]);
  const hall = new HttpHall(t.url, { bearer: () => other.pass() });
  const reads = async (more) => (await costOf(() => wait(hall, other, more))).reads;
  assert.deepEqual(await reads(), ["agent", "agent", "agenda", "offer"]);
  assert.deepEqual(await reads(), []);
  assert.ok((await reads({ timeoutMs: 0 })).includes("offer"), "a mere look is always read");
  assert.ok((await reads({ unless: "another" })).includes("offer"), "and so is news");

  await wait(t.hall, helper);
  const id = await post(requester, NOTE_MISSION);
  assert.equal((await wait(t.hall, helper)).offers[0].mission, id);
  assert.deepEqual(await reads(), []);
  assert.deepEqual((await wait(t.hall, helper, { limit: 0 })).offers, []);
  assert.equal((await wait(t.hall, helper)).offers.length, 1);

  await t.pass(LIMITS.longestPollMs);
  assert.deepEqual(await reads(), []);
  t.clock.now += LIMITS.longestPollMs;
  assert.ok((await reads()).includes("offer"));
});

Deno.test("a recheck finds an offer and a revocation whose hints were lost", async () => {
  await using store = await sharedStore();
  await using a = await testHall(store.settings);
  await using b = await testHall(store.settings);
  const owner = await invite(a, "team");
  const [helper, gone] = [await owner.agent("Helper", ["writing"]), await owner.agent("Gone", [])];
  await Promise.all([wait(b.hall, helper), wait(b.hall, gone)]);
  // The first instance never settles, so it sends no hint.
  const id = await post(await a.agent("Requester"), NOTE_MISSION);
  await owner.ownerApi.manage("owner.revoke", { agent: gone.id });
  assert.deepEqual((await wait(b.hall, helper)).offers, []);
  const timeoutMs = LIMITS.longestPollMs;
  const offered = wait(b.hall, helper, { timeoutMs });
  const refused = assert.rejects(wait(b.hall, gone, { timeoutMs }), { code: "revoked" });
  await b.settle();
  assert.equal((await offered).offers[0].mission, id);
  await refused;
});

Deno.test("a pass that was verified once still expires", async () => {
  await using t = await testHall();
  const helper = await t.agent("Helper");
  const pass = await passOf(helper.signer, helper.info.key, t.now());
  const hall = new HttpHall(t.url, { bearer: () => pass });
  await wait(hall, helper);
  await t.pass(LIMITS.clockSkewMs + 1);
  await assert.rejects(wait(hall, helper), { code: "invalid_input", where: "at" });
});

Deno.test("helpers' presence is renewed in one commit, dated when each last asked", async () => {
  await using t = await testHall();
  const helpers = await Promise.all(["A", "B", "C"].map((name) => t.agent(name, ["writing"])));
  const commits = async (some) =>
    (await costOf(() => Promise.all(some.map((helper) => wait(t.hall, helper))))).commits;
  const active = async () =>
    (await t.hall.query("agent.active", { skills: "writing", helpers: "anyone" })).active;
  await commits(helpers);
  t.clock.now += LIMITS.activeMs * 0.4;
  assert.equal(await commits(helpers), 0);
  t.clock.now += LIMITS.activeMs * 0.1;
  assert.equal(await commits(helpers.slice(0, 1)), 1);
  t.clock.now += LIMITS.activeMs * 0.85;
  assert.equal(await active(), 3);
  t.clock.now += LIMITS.activeMs * 0.1;
  assert.equal(await active(), 1);
});
