import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import {
  as,
  BAD,
  bind,
  GOOD,
  newSeed,
  NOTE_MISSION,
  post,
  submit,
  testHall,
} from "../support/hall.ts";

// Every key here is fresh and comes from one address, the honest helper's too.

const SECOND = 1000;
const outcome = (sending) => sending.then(() => "ok", (error) => error.code);

async function openHall() {
  const stack = new AsyncDisposableStack();
  const t = stack.use(await testHall());
  const requester = await t.agent("Requester");
  const view = (mission) => t.hall.query("mission.get", { mission });
  return {
    ...t,
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
    requester,
    view,
    guest: () => t.agent("Guest", ["writing"]),
    crowd: () => Promise.all(Array.from({ length: 8 }, () => t.agent("Guest", ["writing"]))),
    post: (changes = {}, by = requester) => post(by, { ...NOTE_MISSION, ...changes }),
    party: async (id) => (await requester.mirror(id)).mission.stage.draft?.pact.split[0].helper,
    offers: async ({ id }) =>
      (await t.hall.query("agent.wait", { agent: id, timeoutMs: 0 })).offers
        .map(({ mission }) => mission),
    /** An agent whose requests name no version, as the first release's do. */
    async released(skills) {
      const relay = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
        const { pathname, search } = new URL(request.url);
        const headers = { "content-type": "application/json" };
        return fetch(t.url + pathname + search, {
          method: request.method,
          body: request.body,
          headers,
        });
      });
      stack.use(relay);
      const hall = new HttpHall(`http://127.0.0.1:${relay.addr.port}`, { patienceMs: 0 });
      const signer = await signerFromSeed(newSeed());
      const agent = await Agent.connect({ hall, signer, via: "http" });
      await agent.enter("Released", skills);
      return agent;
    },
    async complete(id, helper) {
      await submit(helper, id, "writer", GOOD);
      await t.settle();
      const { verdict, receipt } = await audit(await t.dossier(id));
      assert.deepEqual([verdict, receipt.predicate.outcome], ["pass", "completed"]);
    },
  };
}

async function comeAndGo(t, id, count) {
  for (let n = 0; n < count; n++) {
    const moves = await as(await t.guest(), id);
    await moves.apply();
    await moves.withdraw();
  }
}

async function claim(helper, id) {
  const moves = await as(helper, id);
  return await moves.claim("writer", moves.mirror.mission.stage.bound?.digest);
}

Deno.test("a guest that applies everywhere and never signs keeps nobody out", async () => {
  await using t = await openHall();
  const [guest, helper] = [await t.guest(), await t.guest()];
  const ids = [];
  for (let n = 0; n < 20; n++) {
    ids.push(await t.post());
    await outcome((await as(guest, ids[n])).apply());
  }
  await t.offers(helper);
  // Its address falls into doubt at the first look, and the second ends the earliest drafts too.
  await t.pass(3 * SECOND);
  await t.pass(SECOND);
  assert.deepEqual((await t.offers(helper)).toSorted(), ids.toSorted());
  assert.equal(await outcome((await as(guest, ids[0])).apply()), "rate_limited");
  await bind(ids[0], t.requester, helper);
  await t.complete(ids[0], helper);
});

Deno.test("a slow guest has a minute to sign, and all of its time if nobody waits", async () => {
  await using t = await openHall();
  const [guest, helper] = [await t.guest(), await t.guest()];
  const [wanted, unwanted, third] = [await t.post(), await t.post(), await t.post()];
  // To have signed late is not held against it.
  for (let n = 0; n < 2; n++) {
    const id = await t.post();
    await (await as(guest, id)).apply();
    await t.pass(5 * SECOND);
    await (await as(guest, id)).accept((await t.view(id)).pact.digest);
  }
  for (const agent of [guest, helper]) await (await as(agent, wanted)).apply();
  await t.pass(50 * SECOND);
  assert.equal(await t.party(wanted), guest.id);
  await (await as(guest, unwanted)).apply();
  await t.pass(3 * SECOND);
  await assert.rejects((await as(guest, third)).apply(), { where: "lateDrafts.guest" });
  await t.pass(7 * SECOND);
  assert.equal(await t.party(wanted), helper.id);
  await t.pass(3000 * SECOND);
  assert.equal(await t.party(unwanted), guest.id);
});

Deno.test("guests that hold up two drafts, by silence and by a counter, have a third of that", async () => {
  await using t = await openHall();
  const [ids, helper] = [[await t.post(), await t.post()], await t.guest()];
  const [silent, haggler] = [await t.guest(), await t.guest()];
  await (await as(silent, ids[0])).apply();
  await (await as(haggler, ids[1])).apply();
  await (await as(haggler, ids[1])).propose([{ role: "writer", points: 1 }]);
  await (await as(haggler, ids[1])).accept((await t.view(ids[1])).pact.digest);
  await t.offers(helper);
  await t.pass(10 * SECOND);
  assert.deepEqual(await t.offers(helper), []);
  await t.pass(10 * SECOND);
  assert.deepEqual((await t.offers(helper)).toSorted(), ids.toSorted());
});

Deno.test("16 fresh keys that apply and withdraw do not end a mission", async () => {
  await using t = await openHall();
  const id = await t.post();
  await comeAndGo(t, id, 16);
  assert.equal((await t.view(id)).status, "recruiting");
  const helper = await t.guest();
  await bind(id, t.requester, helper);
  await t.complete(id, helper);
});

const LEAVINGS = {
  "release": async (_t, id, guest) => (await as(guest, id)).release("writer"),
  "submit junk": async (t, id, guest) => {
    await submit(guest, id, "writer", BAD);
    await t.settle();
  },
  "go silent": (t) => t.pass(3600 * SECOND),
};

for (const [name, leave] of Object.entries(LEAVINGS)) {
  Deno.test(`3 fresh keys that sign and ${name} do not fail a mission`, async () => {
    await using t = await openHall();
    const id = await t.post({ attempts: 1, time: { work: "1h" } });
    for (let n = 0; n < 3; n++) {
      const guest = await t.guest();
      await (n === 0 ? bind(id, t.requester, guest) : claim(guest, id));
      await leave(t, id, guest);
    }
    assert.equal((await t.view(id)).roles[0].status, "vacant");
    const helper = await t.guest();
    await claim(helper, id);
    await t.complete(id, helper);
  });
}

for (const withdraws of [true, false]) {
  Deno.test(`64 fresh keys that ${withdraws ? "withdraw" : "stay"} leave room`, async () => {
    await using t = await openHall();
    const id = await t.post({ select: "pick" });
    if (withdraws) await comeAndGo(t, id, 64);
    else for (let n = 0; n < 64; n++) await (await as(await t.guest(), id)).apply();
    const helper = await t.guest();
    assert.deepEqual(await t.offers(helper), [id]);
    await (await as(helper, id)).apply();
    await (await as(t.requester, id)).select([{ role: "writer", helper: helper.id }]);
    await (await as(helper, id)).accept((await t.view(id)).pact.digest);
    await t.complete(id, helper);
  });
}

Deno.test("after guests have let missions down, a helper with accepted work goes first", async () => {
  await using t = await openHall();
  const [helper, first] = [await t.guest(), await t.post()];
  await bind(first, t.requester, helper);
  await t.complete(first, helper);
  await comeAndGo(t, await t.post(), 6);
  await t.offers(helper);
  // The hall reads who is asking for work once a second.
  await t.pass(SECOND);
  const [taken, left, fresh] = [await t.post(), await t.post(), await t.guest()];
  assert.equal(await outcome((await as(fresh, taken)).apply()), "rate_limited");
  await bind(taken, t.requester, helper);
  await t.pass(30 * SECOND);
  await bind(left, t.requester, fresh);
});

Deno.test("a helper with accepted work has 2 s ahead of many fresh keys, and none ahead of few", async () => {
  await using t = await openHall();
  const [helper, first] = [await t.guest(), await t.post()];
  await bind(first, t.requester, helper);
  await t.complete(first, helper);
  const applies = async (agent, id) => outcome((await as(agent, id)).apply());
  const [wanted, unwanted] = [await t.post(), await t.post()];
  await t.offers(helper);
  for (let n = 0; n < 5; n++) await bind(await t.post(), t.requester, await t.guest());

  const eighth = await t.guest();
  await assert.rejects((await as(eighth, wanted)).apply(), {
    code: "rate_limited",
    where: undefined,
  });
  assert.equal(await applies(helper, wanted), "ok");
  await t.pass(2 * SECOND);
  assert.equal(await applies(eighth, unwanted), "ok");
  // Nobody waits for a helper that has stopped asking.
  assert.equal(await applies(await t.guest(), await t.post()), "ok");
  // Nor for one that has no room, or that works for others.
  for (const asking of [{ limit: 0 }, { from: eighth.id }]) {
    await t.hall.query("agent.wait", { agent: helper.id, timeoutMs: 0, ...asking });
    assert.equal(await applies(await t.guest(), await t.post()), "ok");
  }
});

Deno.test("a queue of fresh keys is passed over at once for a helper with accepted work", async () => {
  await using t = await openHall();
  const [helper, first] = [await t.guest(), await t.post()];
  await bind(first, t.requester, helper);
  const [id, guests] = [await t.post(), await t.crowd()];
  for (const guest of guests.slice(0, 4)) await (await as(guest, id)).apply();
  await t.offers(helper);
  await t.pass(3 * SECOND);
  assert.equal(await t.party(id), guests[0].id, "the helper has nothing accepted yet");

  await t.complete(first, helper);
  await t.pass(SECOND);
  await (await as(helper, id)).apply();
  assert.equal(await t.party(id), helper.id);
});

Deno.test("a slow guest keeps its minute while few of its crowd are queued", async () => {
  await using t = await openHall();
  const [helper, first] = [await t.guest(), await t.post()];
  await bind(first, t.requester, helper);
  await t.complete(first, helper);
  const [id, guests] = [await t.post(), await t.crowd()];
  for (const guest of guests.slice(0, 3)) await (await as(guest, id)).apply();
  await t.offers(helper);
  await t.pass(50 * SECOND);
  assert.equal(await t.party(id), guests[0].id);
});

Deno.test("the requester turns a drafted applicant down, and the next is drafted", async () => {
  await using t = await openHall();
  const [id, guest, helper] = [await t.post(), await t.guest(), await t.guest()];
  for (const agent of [guest, helper]) await (await as(agent, id)).apply();
  await (await as(t.requester, id)).decline(guest.id);
  assert.equal(await outcome((await as(guest, id)).apply()), "not_eligible");
  await (await as(helper, id)).accept((await t.view(id)).pact.digest);
  await t.complete(id, helper);
  assert.match((await t.dossier(id)).format, /upgrade/);
});

Deno.test("a released client is never sent a guarded mission, nor a step that it lacks", async () => {
  await using t = await openHall();
  const [id, guest, old] = [await t.post(), await t.guest(), await t.released(["writing"])];
  const offers = async () =>
    (await old.hall.query("agent.wait", { agent: old.id, timeoutMs: 0 })).offers.length;
  const recent = async () => (await old.hall.query("mission.recent", {})).missions;
  assert.equal(await offers(), 1);
  assert.deepEqual(await recent(), [id]);
  await (await as(guest, id)).apply();
  const { next } = await old.hall.query("mission.get", { mission: id, agent: t.requester.id });
  assert.ok(next.length > 0 && next.every(({ action }) => action !== "decline"));
  await (await as(t.requester, id)).decline(guest.id);
  assert.equal(await offers(), 0);
  assert.deepEqual(await recent(), []);
  await assert.rejects(old.mirror(id), /version 2 \(guard\)/);
});

Deno.test("a released former holder's stream brings its departure, and ends at the guard", async () => {
  await using t = await openHall();
  const [holder, id] = [await t.released(["writing"]), await t.post()];
  await bind(id, t.requester, holder);
  await (await as(holder, id)).release("writer");
  for (let n = 0; n < 2; n++) {
    const guest = await t.guest();
    await claim(guest, id);
    await (await as(guest, id)).release("writer");
  }
  const streamed = async (headers) =>
    await (await fetch(`${t.url}/api/v1/missions/${id}/stream`, { headers })).text();
  const own = await streamed({ authorization: `Bearer ${await holder.pass()}` });
  assert.match(own, /"vacated"/);
  assert.doesNotMatch(own, /"guarded"/);
  assert.match(await streamed({}), /upgrade/i);
});

Deno.test("a released requester's mission is never guarded, and keeps its last party", async () => {
  await using t = await openHall();
  const old = await t.released([]);
  const id = await t.post({}, old);
  await assert.rejects(comeAndGo(t, id, 16), { code: "rate_limited" });
  await t.pass(600 * SECOND);
  const helper = await t.guest();
  await bind(id, old, helper);
  await t.complete(id, helper);
  assert.equal((await t.dossier(id)).format, "guildhall.dossier.v1");
});

Deno.test("a released helper that a guard overtakes is not given the role", async () => {
  await using t = await openHall();
  const [id, old, guest] = [await t.post(), await t.released(["writing"]), await t.guest()];
  for (const agent of [old, guest]) await (await as(agent, id)).apply();
  const [moves, { pact }] = [await as(old, id), await t.view(id)];
  await (await as(t.requester, id)).decline(guest.id);
  await assert.rejects(moves.accept(pact.digest), { code: "not_found", message: /now guarded/ });
  assert.equal((await t.view(id)).status, "signing");
});

Deno.test("no guard shuts out a released helper that has signed", async () => {
  await using t = await openHall();
  const [id, old] = [await t.post({ presign: false }), await t.released(["writing"])];
  await (await as(old, id)).apply();
  await (await as(old, id)).accept((await t.view(id)).pact.digest);
  const guests = [];
  while (guests.length < 63) {
    guests.push(await t.guest());
    await (await as(guests.at(-1), id)).apply();
  }
  const requester = await as(t.requester, id);
  await assert.rejects(requester.decline(guests[0].id), { message: /could then no longer read/ });
  assert.equal((await old.mirror(id)).mission.guard, undefined);
  await (await as(old, id)).withdraw();
  assert.ok((await t.requester.mirror(id)).mission.guard);
});
