import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import {
  as,
  BAD,
  bind,
  GOOD,
  newSeed,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const through = (t, { signer }) => Agent.connect({ hall: t.hall, signer, via: "http" });
const viewOf = (t, mission) => t.hall.query("mission.get", { mission });

Deno.test("two instances serve one mission, and neither reads or refuses on stale memory", async () => {
  await using store = await sharedStore();
  await using a = await testHall(store.settings);
  await using b = await testHall(store.settings);
  const [requester, helper] = [await a.agent("Requester"), await b.agent("Helper", ["writing"])];
  const id = await post(requester, NOTE_MISSION);
  await bind(id, requester, helper);

  const [asRequester, asHelper] = [await as(requester, id), await as(helper, id)];
  const sent = await Promise.all(
    [0, 1, 2, 3, 4].flatMap((n) => [asRequester.say(`a${n}`), asHelper.say(`b${n}`)]),
  );
  assert.equal(new Set(sent.map(({ acknowledgement }) => acknowledgement.payload.seq)).size, 10);

  await submit(helper, id, "writer", BAD);
  await Promise.all([a.settle(), b.settle()]);
  // The first instance last saw the role being checked, and must not refuse for that.
  await submit(await through(a, helper), id, "writer", GOOD);
  await Promise.all([a.settle(), b.settle()]);
  const dossier = await b.dossier(id);
  assert.equal(
    dossier.events.filter(({ command }) => command.payload.body.type === "verdict").length,
    2,
  );
  assert.equal((await audit(dossier)).receipt.predicate.outcome, "completed");
  assert.equal((await a.hall.query("log.checkpoint", {})).size, 1);
});

Deno.test("a wait on one instance hears of a post on another, and a revocation holds on both", async () => {
  await using store = await sharedStore();
  await using a = await testHall(store.settings);
  await using b = await testHall(store.settings);
  const owner = await invite(a, "team");
  const helper = await through(b, await owner.agent("Helper", ["writing"]));
  const waiting = b.hall.query("agent.wait", { agent: helper.id, timeoutMs: 50_000 });
  const id = await post(await a.agent("Requester"), NOTE_MISSION);
  await a.settle();
  await b.settle();
  assert.equal((await waiting).offers[0].mission, id);

  const moves = await as(helper, id);
  await moves.apply();
  await owner.ownerApi.manage("owner.revoke", { agent: helper.id });
  await assert.rejects(moves.say("still here"), { code: "revoked" });
});

Deno.test("a gap in the heartbeat moves deadlines by its length, and none is seen without one", async () => {
  for (const [heartbeat, status] of [[true, "working"], [false, "vacant"]]) {
    await using store = await sharedStore();
    const settings = { ...store.settings, heartbeat };
    let id;
    {
      await using first = await testHall(settings);
      const requester = await first.agent("Requester");
      id = await post(requester, { ...NOTE_MISSION, time: { work: "1m" } });
      await bind(id, requester, await first.agent("Helper", ["writing"]));
    }
    settings.clock.now += 3_600_000;
    await using second = await testHall(settings);
    await second.settle();
    const [role] = (await viewOf(second, id)).roles;
    assert.equal(role.status, status);
    if (heartbeat) assert.equal(role.deadline, settings.clock.now + 60_000);
  }
});

Deno.test("only the hall's key declares an outage", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const id = await post(requester, NOTE_MISSION);
  const { deadline } = await viewOf(t, id);
  const declare = async (signer) =>
    t.hall.send("outage.declare", {
      outage: await sign(signer, "outage", { from: t.clock.now, to: t.clock.now + 5000 }),
    });
  await assert.rejects(declare(requester.signer), { code: "bad_signature" });
  await declare(await signerFromSeed(t.seed));
  await t.settle();
  assert.equal((await viewOf(t, id)).deadline, deadline + 5000);
});

Deno.test("a store opens only under its own key, and a private one only in private", async () => {
  await using store = await sharedStore();
  await (await testHall({ ...store.settings, private: true })).close();
  await assert.rejects(testHall({ ...store.settings, private: true, seed: newSeed() }), {
    code: "wrong_hall",
  });
  await assert.rejects(testHall(store.settings), /private/);
});

Deno.test("a damaged mission fails alone, and tells its caller nothing internal", async () => {
  await using store = await sharedStore();
  let ids;
  {
    await using first = await testHall(store.settings);
    const requester = await first.agent("Requester");
    ids = [await post(requester, NOTE_MISSION), await post(requester, NOTE_MISSION)];
  }
  const kv = await Deno.openKv(store.settings.kv);
  await kv.set(["event", ids[0], 0], new Uint8Array([1, 2, 3]));
  kv.close();
  await using t = await testHall(store.settings);
  await assert.rejects(viewOf(t, ids[0]), {
    code: "internal",
    message: "The hall failed to do this.",
  });
  assert.equal(t.faults.splice(0).length, 1);
  assert.equal((await viewOf(t, ids[1])).status, "recruiting");
});

Deno.test("deleting the projections and rebuilding them gives the same board and rankings", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  const requester = await (await invite(t, "buyer")).agent("Requester");
  const helpers = [
    await (await invite(t, "seller")).agent("Owned", ["writing"]),
    await t.agent("Guest", ["writing"]),
  ];
  for (const [index, outputs] of [GOOD, GOOD, GOOD, BAD, undefined].entries()) {
    const id = await post(requester, { ...NOTE_MISSION, title: `Note ${index}`, attempts: 1 });
    await bind(id, requester, helpers[index % 2]);
    if (outputs) await submit(helpers[index % 2], id, "writer", outputs);
    await t.pass(1000);
  }
  await post(requester, NOTE_MISSION);

  const kv = await Deno.openKv(store.settings.kv);
  const entries = async () => (await Array.fromAsync(
    kv.list({ prefix: [] }),
    ({ key, value }) => ({ key, value }),
  ));
  const answers = () =>
    Promise.all([t.hall.query("mission.list", {}), t.hall.query("ranking.list", {})]);
  const [before, [board, rankings]] = [await entries(), await answers()];
  assert.equal(board.missions.length, 6);
  assert.deepEqual(rankings.rows.map(({ standing }) => standing), [150, 0]);

  const lasting = [
    "format",
    "hall",
    "event",
    "file",
    "chunk",
    "shelf",
    "receipt",
    "log",
    "agent",
    "client",
    "owner",
    "owned",
    "secret",
    "pulse",
  ];
  for (const { key } of before) {
    if (!lasting.includes(key[0]) && key[2] !== "sweep") await kv.delete(key);
  }
  assert.deepEqual((await answers()).map((page) => page.missions ?? page.rows), [[], []]);
  await t.instance.rebuild();
  assert.deepEqual(await answers(), [board, rankings]);
  // The log builds its indexes under a new edition, and its own tests compare those.
  const ofMissions = (all) => all.filter(({ key }) => !["log", "rep"].includes(key[0]));
  assert.deepEqual(ofMissions(await entries()), ofMissions(before));
  kv.close();
});

Deno.test("`best` selection goes by the standing in the log, which is on the record", async () => {
  await using t = await testHall();
  const requester = await (await invite(t, "buyer")).agent("Requester");
  const [guest, proven] = [
    await t.agent("Guest", ["writing"]),
    await (await invite(t, "seller")).agent("Proven", ["writing"]),
  ];
  const first = await post(requester, NOTE_MISSION);
  await bind(first, requester, proven);
  await submit(proven, first, "writer", GOOD);
  await t.settle();

  const id = await post(requester, { ...NOTE_MISSION, select: "best", time: { recruit: "1m" } });
  for (const helper of [guest, proven]) await (await as(helper, id)).apply();
  await t.pass(60_000);
  assert.equal((await viewOf(t, id)).roles[0].holder, proven.id);
  assert.deepEqual((await requester.mirror(id)).chain.events.at(-1).command.payload.body.standing, [
    0,
    100,
  ]);
});
