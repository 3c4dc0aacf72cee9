import assert from "node:assert/strict";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { longWait } from "../../client/transport/long_wait.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { addressOf, RENEWALS_HEADER } from "../../protocol/manifest/openapi.ts";
import { QUERIES } from "../../protocol/manifest/operations.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { NOTE_MISSION, post, sharedStore, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const NEVER = new AbortController().signal;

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

/** The response to a wait that asks the hall to renew it. It begins with the first renewal. */
async function renewed(t, agent, renewals, timeoutMs) {
  const { state: unless } = await wait(t.hall, agent);
  const address = addressOf(QUERIES["agent.wait"], { agent: agent.id, timeoutMs, unless });
  return {
    unless,
    response: await fetch(t.url + address, { headers: { [RENEWALS_HEADER]: renewals } }),
  };
}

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

Deno.test("the hall renews a wait itself", async (test) => {
  await using t = await testHall();
  const owner = await invite(t, "team");
  const helper = await owner.agent("Helper", ["writing"]);

  await test.step("as often as asked, up to its limit, with a line feed before each", async () => {
    for (const [asked, made] of [[0, 0], [2, 2], [99, LIMITS.waitRenewals]]) {
      const { unless, response } = await renewed(t, helper, asked, 1);
      const text = await response.text();
      assert.deepEqual([text.indexOf("{"), JSON.parse(text).state], [made, unless]);
    }
    const { response } = await renewed(t, helper, "often", 1);
    assert.equal((await response.json()).error.where, RENEWALS_HEADER);
  });

  await test.step("for a client, which reads past the line feeds", async () => {
    const { state: unless } = await wait(t.hall, helper);
    const input = { agent: helper.id, timeoutMs: 1, unless };
    assert.equal((await t.hall.waitRenewed(input, 3, NEVER)).state, unless);
  });

  await test.step("until there is news", async () => {
    const requester = await t.agent("Requester");
    const { response } = await renewed(t, helper, 5, 1000);
    const id = await post(requester, NOTE_MISSION);
    assert.equal((await response.json()).offers[0].mission, id);
  });

  await test.step("until the agent is revoked, who is told nothing newer", async () => {
    const { unless, response } = await renewed(t, helper, 5, 1000);
    await owner.ownerApi.manage("owner.revoke", { agent: helper.id });
    const text = await response.text();
    assert.ok(text.indexOf("{") < 5);
    assert.equal(JSON.parse(text).state, unless);
    const again = longWait(t.hall, { agent: helper.id, unless }, NEVER);
    await assert.rejects(again, { code: "revoked" });
  });

  await test.step("until it closes, when it sends a whole answer", async () => {
    const { unless, response } = await renewed(t, await t.agent("Other"), 5, 1000);
    const [text] = await Promise.all([response.text(), t.close()]);
    assert.ok(text.indexOf("{") < 5);
    assert.equal(JSON.parse(text).state, unless);
  });
});

Deno.test("a long wait asks for what fits its time, and a broken one becomes a plain one", async () => {
  await using t = await testHall();
  const { id: agent } = await t.agent("Helper");
  const asked = [];
  let breaks = false;
  // Like a hall of the first release, this one ignores the header.
  await using old = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const renewals = request.headers.get(RENEWALS_HEADER);
    asked.push([Number(new URL(request.url).searchParams.get("timeoutMs")), renewals]);
    if (breaks && renewals) return new Response("\n");
    return Response.json({ duties: [], offers: [], engagements: [], state: "new" });
  });
  const hall = new HttpHall(`http://127.0.0.1:${old.addr.port}`, { patienceMs: 0 });
  const ask = async (mostMs) => {
    assert.equal((await longWait(hall, { agent, unless: "old" }, NEVER, mostMs)).state, "new");
    return asked.splice(0);
  };
  assert.deepEqual(await ask(7000), [[7000, null]]);
  assert.deepEqual(await ask(160_000), [[50_000, "2"]]);
  assert.deepEqual(await ask(), [[50_000, "5"]]);
  breaks = true;
  assert.deepEqual(await ask(), [[50_000, "5"], [50_000, null]]);
});
