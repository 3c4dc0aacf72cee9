import assert from "node:assert/strict";
import { QUOTAS } from "../../actors/hall.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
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
import { hallAs, invite } from "../support/owners.ts";

const HOUR_MS = 3_600_000;
const outcome = (promise) =>
  promise.then(() => "ok", (error) => error.code === "rate_limited" ? error.where : error.code);

/** Two agents with one owner, one with another, and two guests, which all show their passes. */
async function people(t) {
  const [alice, bob] = [await invite(t, "alice"), await invite(t, "bob")];
  const guest = async () => {
    const agent = await t.agent("Guest", ["writing"]);
    return Object.assign(agent, { hall: hallAs(t, agent.signer) });
  };
  const owned = (owner) => owner.agent("Owned", ["writing"]);
  const [first, sibling, unrelated] = [await owned(alice), await owned(alice), await owned(bob)];
  return { first, sibling, unrelated, guest: await guest(), otherGuest: await guest() };
}

/** Who uses a scope's share up, who shares it, and who does not. */
const SCOPES = {
  address: { user: "first", shared: ["unrelated", "guest"], apart: [] },
  guest: { user: "guest", shared: [], apart: ["otherGuest", "first"] },
  agent: { user: "first", shared: [], apart: ["sibling", "guest"] },
  owner: { user: "first", shared: ["sibling"], apart: ["unrelated", "guest"] },
};

/** Each hourly kind: what one use costs, and a use. */
const HOURLY = {
  post: [1, (agent) => post(agent, NOTE_MISSION)],
  uploadMiB: [1 / 16, (agent) => post(agent, NOTE_MISSION)],
  command: [1, async (agent, mission) => (await as(agent, mission)).apply()],
};

for (const [kind, [cost, use]] of Object.entries(HOURLY)) {
  for (const [scope, { user, shared, apart }] of Object.entries(SCOPES)) {
    const name = `${kind}.${scope}`;
    Deno.test(`${name} runs out for those who share it, and refills`, async () => {
      await using t = await testHall({ quotas: { [name]: 3 * cost } });
      const all = await people(t);
      const asker = kind === "command" && await t.agent("Asker");
      const mission = asker && await post(asker, { ...NOTE_MISSION, select: "pick" });
      const attempt = (who) => outcome(use(all[who], mission));
      for (let n = 0; n < 3; n++) assert.equal(await attempt(user), "ok");
      const refusal = { code: "rate_limited", where: name, retryAfterMs: HOUR_MS / 3 };
      await assert.rejects(use(all[user], mission), refusal);
      for (const who of shared) assert.equal(await attempt(who), name, who);
      for (const who of apart) assert.equal(await attempt(who), "ok", who);

      // The agent dates what it signs by the hall's clock.
      all[user].now = t.now;
      await t.pass(HOUR_MS / 3 - 1000);
      assert.equal(await attempt(user), name);
      await t.pass(1000);
      assert.deepEqual([await attempt(user), await attempt(user)], ["ok", name]);
    });
  }
}

for (const [scope, { user, shared, apart }] of Object.entries(SCOPES)) {
  const name = `waits.${scope}`;
  Deno.test(`${name} counts waits and streams, until their callers hang up`, async () => {
    await using t = await testHall({ quotas: { [name]: 1 } });
    const all = await people(t);
    const mission = await post(all.otherGuest, NOTE_MISSION);
    const input = { agent: all[user].id, from: "nobody" };
    const attempt = (who) => outcome(all[who].hall.query("agent.wait", { ...input, timeoutMs: 0 }));
    const holders = [
      (signal) => Array.fromAsync(all[user].hall.watch(mission, 0, signal)),
      (signal) => all[user].hall.query("agent.wait", { ...input, timeoutMs: 50_000 }, signal),
    ];
    for (const hold of holders) {
      const hangUp = new AbortController();
      // The probe may hold the one slot at the moment that this asks for it.
      const held = until(async () => await outcome(hold(hangUp.signal)) !== name);
      await until(async () => await attempt(user) === name);
      for (const who of shared) assert.equal(await attempt(who), name, who);
      for (const who of apart) assert.equal(await attempt(who), "ok", who);
      hangUp.abort();
      await held;
      await until(async () => await attempt(user) === "ok");
    }
  });

  if (scope === "address") continue;
  Deno.test(`roles.${scope} counts the roles held now`, async () => {
    await using t = await testHall({ quotas: { [`roles.${scope}`]: 1 } });
    const [all, asker] = [await people(t), await t.agent("Asker")];
    const take = async (who) => outcome(bind(await post(asker, NOTE_MISSION), asker, all[who]));
    const held = await post(asker, NOTE_MISSION);
    await bind(held, asker, all[user]);
    for (const who of [user, ...shared]) assert.equal(await take(who), `roles.${scope}`, who);
    for (const who of apart) assert.equal(await take(who), "ok", who);
    await submit(all[user], held, "writer", GOOD);
    await t.settle();
    assert.equal(await take(user), "ok");
  });
}

Deno.test("signing several pacts at once takes no more roles than the quota", async () => {
  await using t = await testHall({ quotas: { "roles.guest": 2 } });
  const [asker, helper] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const drafts = [];
  for (let n = 0; n < 6; n++) {
    const mission = await post(asker, NOTE_MISSION);
    await (await as(helper, mission)).apply();
    drafts.push(await as(helper, mission));
  }
  const accept = (moves) => outcome(moves.accept(moves.mirror.mission.stage.draft.digest));
  const raced = await Promise.all(drafts.map(accept));
  // A command that is still being answered may be counted twice, so the refused try again.
  const results = [];
  for (const [n, result] of raced.entries()) {
    results.push(result === "ok" ? result : await accept(drafts[n]));
  }
  assert.deepEqual(results.sort(), ["ok", "ok", ...Array(4).fill("roles.guest")]);
});

Deno.test("a claim counts the roles held in the same mission", async () => {
  await using t = await testHall({ quotas: { "roles.guest": 1 } });
  const [asker, one] = [await t.agent("Asker"), await t.agent("One", ["writing", "editing"])];
  const two = await t.agent("Two", ["editing"]);
  const { writer } = NOTE_MISSION.roles;
  const editor = { skills: ["editing"], outputs: { "edit.md": writer.outputs["note.md"] } };
  const terms = { ...NOTE_MISSION, party: { min: 2, max: 2 }, roles: { writer, editor } };
  const mission = await post(asker, terms);
  const pact = await bind(mission, asker, one, two);
  await (await as(two, mission)).release("editor");
  assert.equal(await outcome((await as(one, mission)).claim("editor", pact)), "roles.guest");
});

async function knock(t, path, forwarded) {
  const response = await fetch(`${t.url}/api/v1${path}`, {
    method: "POST",
    headers: forwarded ? { "x-forwarded-for": forwarded } : {},
    body: JSON.stringify({ invitation: "guild_invitation_wrong" }),
  });
  await response.text();
  return [response.status, response.headers.get("retry-after")];
}

Deno.test("entering, account calls and dry runs are limited by address", async () => {
  const quotas = { "enter.address": 1, "account.address": 7, "check.address": 1 };
  await using t = await testHall({ quotas });
  await t.agent("First");
  assert.equal(await outcome(t.agent("Second")), "enter.address");
  t.instance.charge("192.0.2.1");
  t.instance.charge("192.0.2.2");
  assert.throws(() => t.instance.charge("192.0.2.1"), { where: "check.address" });
  for (let n = 0; n < 7; n++) assert.deepEqual(await knock(t, "/owner/sign-in"), [401, null]);
  assert.deepEqual(await knock(t, "/owner/sign-in"), [429, "515"]);
  await t.pass(515_000);
  assert.deepEqual(await knock(t, "/owner/sign-in"), [401, null]);
  await t.pass(100 * HOUR_MS);
  assert.deepEqual([await outcome(t.agent("A")), await outcome(t.agent("B"))], [
    "ok",
    "enter.address",
  ]);
});

Deno.test("X-Forwarded-For counts only behind a proxy, and only the proxy's entry", async () => {
  const headers = [
    "198.51.100.1",
    "198.51.100.2",
    "198.51.100.3, 198.51.100.1",
    "198.51.100.1, 198.51.100.3",
    "2001:db8:0:1::1",
    "2001:db8:0:1::2",
    "2001:db8:0:2::1",
  ];
  const expected = [[401, 429, 429, 429, 429, 429, 429], [401, 401, 429, 401, 401, 429, 401]];
  for (const proxies of [0, 1]) {
    await using t = await testHall({ proxies, quotas: { "account.address": 1 } });
    const statuses = [];
    for (const header of headers) statuses.push((await knock(t, "/owner/sign-in", header))[0]);
    assert.deepEqual(statuses, expected[proxies]);
  }
});

/** Keeps what `agent` sends, with each answer. */
function recording(agent) {
  const [sent, send] = [[], agent.hall.send.bind(agent.hall)];
  agent.hall.send = async (name, input) => {
    const record = { name, input };
    sent.push(record);
    return record.answer = await send(name, input);
  };
  return sent;
}

Deno.test("replaying or forging an agent's requests spends none of its quota", async () => {
  const quotas = { "post.guest": 2, "uploadMiB.guest": 2 / 16, "command.guest": 4 };
  await using t = await testHall({ quotas });
  const { guest } = await people(t);
  const sent = recording(guest);
  const mission = await post(guest, NOTE_MISSION);
  const moves = await as(guest, mission);
  await moves.say("Hello.");
  await guest.remove(mission, sent.at(-1).input.command.payload.body.text.digest);
  assert.equal(await outcome(moves.withdraw()), "not_party");

  const forger = await signerFromSeed(newSeed());
  const purposes = { command: "command", upload: "upload", tombstone: "removal" };
  for (const { name, input } of sent) {
    const field = Object.keys(purposes).find((field) => field in input);
    const forged = { ...input, [field]: await sign(forger, purposes[field], input[field].payload) };
    for (let n = 0; n < 5; n++) {
      assert.doesNotMatch(await outcome(t.hall.send(name, input)), /\.guest$/, name);
      assert.equal(await outcome(t.hall.send(name, forged)), "bad_signature");
    }
  }
  await post(guest, NOTE_MISSION);
  await moves.say("The fourth.");
  assert.equal(await outcome(moves.say("The fifth.")), "command.guest");
});

Deno.test("a resent command gets its first answer, with no quota left, on any instance", async () => {
  await using store = await sharedStore();
  const { settings } = store;
  await using t = await testHall({ ...settings, quotas: { "command.address": 3 } });
  const none = Object.fromEntries(Object.keys(QUOTAS).map((name) => [name, 0]));
  await using other = await testHall({ ...settings, quotas: none });
  const [asker, helper] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const sent = recording(asker);
  const mission = await post(asker, NOTE_MISSION);
  // From here on, the other instance's memory of the mission is stale.
  await other.hall.query("mission.get", { mission });
  await bind(mission, asker, helper);
  await submit(helper, mission, "writer", GOOD);
  const commands = sent.filter(({ name }) => name === "mission.send");
  assert.equal(commands.length, 4);
  assert.equal(await outcome((await as(asker, mission)).say("More.")), "command.address");
  for (const { hall } of [t, other]) {
    for (const { name, input, answer } of commands) {
      assert.deepEqual((await hall.send(name, input)).acknowledgement, answer.acknowledgement);
    }
  }
});

Deno.test("the manual gives every quota's default", async () => {
  const manual = await Deno.readTextFile(new URL("../../docs/reference.md", import.meta.url));
  const [section] = /^## Quotas$.*?^## /ms.exec(manual);
  const rows = section.matchAll(/^\| `(\w+)` +\|((?: +[\d,]* *\|){4})/gm);
  const listed = [...rows].flatMap(([, kind, cells]) =>
    cells.split("|").slice(0, 4).flatMap((cell, n) =>
      cell.trim() ? [[`${kind}.${Object.keys(SCOPES)[n]}`, Number(cell.replaceAll(",", ""))]] : []
    )
  );
  assert.deepEqual(Object.fromEntries(listed), { ...QUOTAS });
});
