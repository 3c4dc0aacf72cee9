import assert from "node:assert/strict";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import {
  as,
  bind,
  GOOD,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";
import * as story from "../support/story.ts";

const ALIVE_MS = 60_000;
const MISSION = { ...NOTE_MISSION, time: { alive: "1m" } };

async function held(t, file = MISSION) {
  const requester = await t.agent("Requester");
  const helper = await t.agent("Helper", ["writing"]);
  const mission = await post(requester, file);
  await bind(mission, requester, helper);
  const signed = async (changes) => {
    const header = { hall: t.instance.key, mission, signer: helper.id, at: t.now() };
    const payload = { ...header, role: "writer", tenure: 1, ...changes };
    return { sign: await sign(helper.signer, "alive", payload) };
  };
  const view = ({ hall } = t) => hall.query("mission.get", { mission });
  return {
    ...{ requester, helper, mission, signed, view },
    give: async ({ hall } = t) => hall.send("role.alive", await signed()),
    status: async (through) => (await view(through)).roles[0].status,
  };
}

Deno.test("signs keep a role and add no event, and one interval without them ends it", async () => {
  await using t = await testHall();
  const { requester, mission, give, view, status } = await held(t);
  const { head } = await view();
  for (let signs = 0; signs < 5; signs++) {
    await t.pass(ALIVE_MS - 1);
    assert.deepEqual(await give(), { until: t.now() + ALIVE_MS });
  }
  await t.pass(ALIVE_MS - 1);
  assert.deepEqual((await view()).head, head);
  await t.pass(1);
  const after = await view();
  assert.deepEqual([after.head.seq, after.roles[0].tenures[0].left], [head.seq + 1, "silent"]);
  await assert.rejects(give(), { code: "not_role_holder" });

  // The replacement has a whole interval of its own.
  const next = await t.agent("Next", ["writing"]);
  await (await as(next, mission)).claim("writer", after.pact.digest);
  await t.pass(ALIVE_MS - 1);
  assert.equal(await status(), "working");
  await submit(next, mission, "writer", GOOD);
  await t.settle();
  const report = await audit(utf8(JSON.stringify(await t.dossier(mission))));
  assert.equal(report.verdict, "pass");
  assert.ok(report.hallsWord.includes("whose signs of life stopped"));
  assert.equal((await requester.mirror(mission)).mission.stage.ending, "all_accepted");
});

Deno.test("a sign counts once, even if it is dated ahead, and for its own role and tenure", async () => {
  await using t = await testHall();
  const { signed, status } = await held(t);
  const send = async (changes) => t.hall.send("role.alive", await signed(changes));
  await assert.rejects(send({ tenure: 2 }), { code: "stale" });
  await assert.rejects(send({ role: "editor" }), { code: "not_found" });
  await assert.rejects(send({ at: t.now() - 3_600_000 }), { code: "invalid_input" });
  const ahead = await signed({ at: t.now() + 5 * ALIVE_MS });
  const first = await t.hall.send("role.alive", ahead);
  await t.pass(ALIVE_MS - 1);
  assert.deepEqual(await t.hall.send("role.alive", ahead), first);
  await t.pass(1);
  assert.equal(await status(), "vacant");
});

Deno.test("silence counts only while the role is working, and a message is a sign", async () => {
  await using t = await testHall();
  const writer = { skills: ["writing"], outputs: { "note.md": [{ rule: "review" }] } };
  const { requester, helper, mission, give, view, status } = await held(t, {
    ...MISSION,
    roles: { writer },
  });
  await submit(helper, mission, "writer", GOOD);
  await t.pass(5 * ALIVE_MS);
  assert.equal(await status(), "checking");
  await assert.rejects(give(), { code: "wrong_state" });
  await (await as(requester, mission)).review(
    "writer",
    (await view()).roles[0].submission.id,
    "More.",
  );
  await t.pass(ALIVE_MS - 1);
  await (await as(helper, mission)).say("Still here.", "progress");
  await t.pass(ALIVE_MS - 1);
  await (await as(requester, mission)).say("Are you?");
  assert.equal(await status(), "working");
  await t.pass(1);
  assert.equal(await status(), "vacant");
});

Deno.test("a sign at one instance counts at another, and two record one lapse", async () => {
  await using store = await sharedStore();
  await using one = await testHall(store.settings);
  await using other = await testHall(store.settings);
  const { give, view, status } = await held(one);
  await one.pass(ALIVE_MS - 1);
  await give(other);
  await one.pass(ALIVE_MS - 1);
  assert.equal(await status(), "working");
  const { head } = await view();
  await Promise.all([one.pass(1), other.settle()]);
  assert.deepEqual([await status(other), (await view()).head.seq], ["vacant", head.seq + 1]);
});

Deno.test("after a restart or an outage, the holder has the whole interval again", async () => {
  await using store = await sharedStore();
  const first = await testHall(store.settings);
  const { status } = await held(first);
  await first[Symbol.asyncDispose]();
  store.settings.clock.now += 10 * ALIVE_MS;
  await using t = await testHall(store.settings);
  await t.pass(ALIVE_MS - 1);
  assert.equal(await status(t), "working");

  const away = { from: t.now(), to: t.now() + 10 * ALIVE_MS };
  const outage = await sign(await signerFromSeed(t.seed), "outage", away);
  await t.hall.send("outage.declare", { outage });
  await t.pass(2 * ALIVE_MS);
  await t.pass(9 * ALIVE_MS - 1);
  assert.equal(await status(t), "working");
  await t.pass(1);
  assert.equal(await status(t), "vacant");
});

Deno.test("signs have a quota of their own, and a mission that asks for none takes none", async () => {
  await using t = await testHall({ quotas: { "alive.guest": 1 } });
  const { give, helper, mission } = await held(t, NOTE_MISSION);
  await assert.rejects(give(), { code: "wrong_state" });
  await t.pass(1);
  await assert.rejects(give(), { code: "rate_limited" });
  await submit(helper, mission, "writer", GOOD);
});

Deno.test("asking for signs needs rules version 2, and an interval that can be kept", async () => {
  const { terms } = await prepare(MISSION, NO_FILES);
  assert.deepEqual([terms.rulesVersion, terms.features], [2, ["signs-of-life"]]);
  for (const changes of [{ rulesVersion: 1 }, { time: { alive: "4s" } }]) {
    await assert.rejects(prepare({ ...MISSION, ...changes }, NO_FILES), { code: "invalid_input" });
  }
});

Deno.test("no audit accepts a lapse that is early, or that the mission did not ask for", () => {
  const { given, bound, wait, move, hall, START } = story;
  const lapse = (since) => move(hall, () => ({ type: "lapse", role: "clean", tenure: 1, since }));
  const asking = given(bound({ time: { alive: "1m" } }));
  asking.when(wait(ALIVE_MS), lapse(START)).thenFacts("vacated");
  asking.when(wait(ALIVE_MS - 1), lapse(START)).thenRefused("wrong_state");
  asking.when(wait(1), lapse(START - ALIVE_MS)).thenRefused("wrong_state");
  given(bound()).when(wait(ALIVE_MS), lapse(START)).thenRefused("wrong_state");
});
