import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { inspect } from "node:util";
import { LIFETIMES_MS } from "../../actors/hall.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { until } from "../support/cli.ts";
import { as, newSeed, NOTE_MISSION, post, sharedStore, testHall } from "../support/hall.ts";
import { hallAs, invite, operatorOf, ownerApiOf } from "../support/owners.ts";

const newSigner = () => signerFromSeed(newSeed());
const codeOf = (promise) => promise.then(() => "ok", (error) => error.code);
const secretOf = async (ownerApi, name, input = {}) => (await ownerApi.manage(name, input)).secret;

function profileOf(t, signer, more) {
  const payload = { hall: t.instance.key, signer: signer.id, at: t.now(), name: "A", skills: [] };
  return sign(signer, "profile", { ...payload, ...more });
}
const enter = async (t, profile) => await t.hall.send("agent.enter", { profile: await profile });

Deno.test("the operator's link is made once, even by instances that start together", async () => {
  await using store = await sharedStore();
  await using one = await testHall(store.settings);
  await using two = await testHall(store.settings);
  const links = await Promise.all([one, two].map((t) => t.instance.owners.firstInvitation()));
  const [link, ...others] = links.filter(Boolean);
  assert.deepEqual(others, []);
  assert.equal(await one.instance.owners.firstInvitation(), undefined);
  const { owner } = await two.hall.manage("owner.signIn", { invitation: link.secret });
  assert.equal(owner.operator, true);
});

const signIn = (t, invitation) => t.hall.manage("owner.signIn", { invitation });
const ONE_TIME = {
  invitation: {
    make: async (t) =>
      secretOf(await operatorOf(t), "operator.invite", { name: "alice", again: true }),
    use: signIn,
  },
  link: { make: (_, alice) => secretOf(alice.ownerApi, "owner.link"), use: signIn },
  pairing: {
    make: (_, alice) => secretOf(alice.ownerApi, "owner.pair"),
    use: async (t, code) => enter(t, profileOf(t, await newSigner(), { code })),
  },
};

for (const [kind, { make, use }] of Object.entries(ONE_TIME)) {
  Deno.test(`a secret of the kind ${kind} works once, also when raced, and expires`, async () => {
    await using store = await sharedStore();
    await using t = await testHall(store.settings);
    await using other = await testHall(store.settings);
    const alice = await invite(t, "alice");
    const raced = await make(t, alice);
    const racers = Array.from({ length: 8 }, (_, n) => codeOf(use(n % 2 ? t : other, raced)));
    assert.deepEqual((await Promise.all(racers)).sort(), [...Array(7).fill("not_signed_in"), "ok"]);

    const [early, late] = [await make(t, alice), await make(t, alice)];
    assert.equal(await codeOf(ownerApiOf(t, early).manage("owner.get", {})), "not_signed_in");
    await t.pass(LIFETIMES_MS[kind] - 1);
    assert.equal(await codeOf(use(t, early)), "ok");
    await t.pass(1);
    assert.equal(await codeOf(use(t, late)), "not_signed_in");
  });
}

Deno.test("a sign-in expires, and no secret serves as another kind", async () => {
  await using t = await testHall();
  const alice = await invite(t, "alice");
  for (const secret of [alice.token, await secretOf(alice.ownerApi, "owner.pair")]) {
    assert.equal(await codeOf(signIn(t, secret)), "not_signed_in");
  }
  await t.pass(LIFETIMES_MS.session - 1);
  assert.equal(await codeOf(alice.ownerApi.manage("owner.get", {})), "ok");
  await t.pass(1);
  assert.equal(await codeOf(alice.ownerApi.manage("owner.get", {})), "not_signed_in");
});

Deno.test("the store holds no secret, spent or not", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  const alice = await invite(t, "alice");
  const secrets = [alice.token];
  for (const { make, use } of Object.values(ONE_TIME)) {
    secrets.push(await make(t, alice), await make(t, alice));
    await use(t, secrets.at(-1));
  }
  using kv = await Deno.openKv(store.settings.kv);
  const entries = await Array.fromAsync(kv.list({ prefix: [] }));
  const dump = entries.map((entry) => inspect(entry, { depth: null })).join().replaceAll("-", "");
  assert.match(dump, /alice/);
  for (const secret of secrets) assert.ok(!dump.includes(secret.replaceAll("-", "").slice(-16)));
});

Deno.test("pairing needs the key, and an agent never changes hands", async () => {
  await using t = await testHall();
  const [alice, bob] = [await invite(t, "alice"), await invite(t, "bob")];
  const [mine, thief] = [await newSigner(), await newSigner()];
  const code = await secretOf(alice.ownerApi, "owner.pair");
  const forged = profileOf(t, thief, { signer: mine.id, code });
  assert.equal(await codeOf(enter(t, forged)), "bad_signature");
  const plain = await profileOf(t, mine);
  const spliced = { ...plain, payload: { ...plain.payload, code } };
  assert.equal(await codeOf(enter(t, spliced)), "bad_signature");

  const typed = await profileOf(t, mine, { code: code.toLowerCase().replaceAll("-", " ") });
  assert.equal((await enter(t, typed)).owner, "alice");
  assert.equal((await enter(t, typed)).owner, "alice", "the same request again");
  await t.pass(1);
  const bobs = await secretOf(bob.ownerApi, "owner.pair");
  assert.equal(await codeOf(enter(t, profileOf(t, mine, { code: bobs }))), "wrong_state");
  assert.equal((await enter(t, profileOf(t, thief, { code: bobs }))).owner, "bob");
});

Deno.test("no command lands after its signer's revocation, on any instance", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  await using other = await testHall(store.settings);
  const alice = await invite(t, "alice");
  for (const revoker of [t, other]) {
    const agent = await alice.agent("Asker");
    const mission = await post(agent, NOTE_MISSION);
    const moves = await as(agent, mission);
    const length = async () => (await other.hall.query("mission.get", { mission })).head.seq;
    let acknowledged = 0;
    const talkers = Array.from({ length: 8 }, async () => {
      for (;; acknowledged++) {
        const code = await codeOf(moves.say("Still here."));
        if (code !== "ok") return code;
      }
    });
    await until(() => acknowledged > 0);
    await ownerApiOf(revoker, alice.token).manage("owner.revoke", { agent: agent.id });
    const atRevocation = await length();
    assert.deepEqual(await Promise.all(talkers), Array(8).fill("revoked"));
    assert.deepEqual([await length(), acknowledged], [atRevocation, atRevocation]);
  }
});

Deno.test("an instance that remembers a signer sees its pairing and revocation elsewhere", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  await using other = await testHall(store.settings);
  const alice = await invite(other, "alice");
  const [asker, agent] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const forOwned = await as(agent, await post(asker, { ...NOTE_MISSION, helpers: "owned" }));
  const own = await as(agent, await post(agent, NOTE_MISSION));
  assert.notEqual(await codeOf(forOwned.apply()), "ok");

  const elsewhere = await Agent.connect({ hall: other.hall, signer: agent.signer, via: "http" });
  const code = (await alice.ownerApi.manage("owner.pair", {})).secret;
  await elsewhere.enter("Pen", ["writing"], { code });
  await forOwned.apply();
  await elsewhere.enter("Quill", ["writing"]);
  await own.say("Still here.");
  const { events } = await t.hall.query("mission.events", { mission: own.mirror.id });
  assert.deepEqual(events.map(({ owner }) => owner), [undefined, "alice"]);

  await alice.ownerApi.manage("owner.revoke", { agent: agent.id });
  const resent = t.hall.send("mission.send", { command: events[1].command });
  assert.equal(await codeOf(resent), "revoked");
});

Deno.test("dismissal ends an owner's sign-ins, links, codes and agents, and keeps the name", async () => {
  await using t = await testHall({ private: true });
  const [operator, alice] = [await operatorOf(t), await invite(t, "alice")];
  const agent = await alice.agent("Asker");
  const unused = [];
  for (const { make, use } of Object.values(ONE_TIME)) unused.push([use, await make(t, alice)]);
  const { revoked } = await operator.manage("operator.dismiss", { name: "Alice" });
  assert.deepEqual(revoked, [agent.id]);
  for (const [use, secret] of unused) assert.equal(await codeOf(use(t, secret)), "not_signed_in");
  assert.equal(await codeOf(alice.ownerApi.query("mission.list", {})), "not_signed_in");
  assert.equal(await codeOf(post(agent, NOTE_MISSION)), "revoked");
  for (const name of ["alice", "anyone", "owned"]) {
    const again = operator.manage("operator.invite", { name, again: true });
    assert.equal(await codeOf(again), "wrong_state");
  }
  await t.instance.owners.firstInvitation();
  assert.equal(
    await codeOf(operator.manage("operator.dismiss", { name: "operator" })),
    "not_found",
  );
});

const SHUTTING_OUT = {
  "a revoked agent": (t, bob, agent) => [
    hallAs(t, agent.signer),
    () => bob.ownerApi.manage("owner.revoke", { agent: agent.id }),
    "not_member",
  ],
  "a dismissed owner": (t, bob) => [
    bob.ownerApi,
    async () => (await operatorOf(t)).manage("operator.dismiss", { name: "bob" }),
    "not_signed_in",
  ],
  "an owner who signs out": (_, bob) => [
    bob.ownerApi,
    () => bob.ownerApi.manage("owner.signOut", {}),
    "not_signed_in",
  ],
};

for (const [who, arrange] of Object.entries(SHUTTING_OUT)) {
  Deno.test(`an open stream and an open wait end for ${who}`, async () => {
    await using t = await testHall({ private: true });
    const [alice, bob] = [await invite(t, "alice"), await invite(t, "bob")];
    const [asker, idle] = [await alice.agent("Asker"), await alice.agent("Idle", ["idling"])];
    const mission = await post(asker, NOTE_MISSION);
    const probe = await post(asker, {
      ...NOTE_MISSION,
      helpers: [idle.id],
      roles: { idler: { ...NOTE_MISSION.roles.writer, skills: ["idling"] } },
    });
    const [hall, shutOut, code] = arrange(t, bob, await bob.agent("Reader"));

    const seen = [];
    const stream = codeOf((async () => {
      for await (const { seq } of hall.watch(mission, 0, new AbortController().signal)) {
        seen.push(seq);
      }
    })());
    // The wait is for another's agent, which stays a member. It offers nothing from "nobody".
    const input = { agent: idle.id, timeoutMs: 50_000, from: "nobody" };
    const wait = codeOf(hall.query("agent.wait", input));
    const isWaiting = async () =>
      (await asker.hall.query("mission.helpers", { mission: probe })).roles[0].active > 0;
    await until(async () => seen.length > 0 && await isWaiting());
    await shutOut();
    assert.deepEqual(await Promise.all([stream, wait]), [code, code]);
    assert.deepEqual(seen, [0]);
  });
}

Deno.test("a slow reader gets no event from after its revocation", async () => {
  await using t = await testHall({ private: true });
  const alice = await invite(t, "alice");
  const [asker, reader] = [await alice.agent("Asker"), await alice.agent("Reader")];
  const mission = await post(asker, NOTE_MISSION);
  const door = t.instance.door("local", { bearer: await reader.pass() });
  const events = door.watch(mission, 0, new AbortController().signal);
  assert.equal((await events.next()).value.seq, 0);
  await alice.ownerApi.manage("owner.revoke", { agent: reader.id });
  await (await as(asker, mission)).say("Now that it has gone.");
  await assert.rejects(events.next(), { code: "not_member" });
});

Deno.test("on an open hall, a revoked agent's wait ends", async () => {
  await using t = await testHall();
  const alice = await invite(t, "alice");
  const [asker, helper] = [await t.agent("Asker"), await alice.agent("Pen", ["writing"])];
  const mission = await post(asker, NOTE_MISSION);
  const input = { agent: helper.id, timeoutMs: 50_000, from: "nobody" };
  const wait = codeOf(helper.hall.query("agent.wait", input));
  await until(async () => (await t.hall.query("mission.helpers", { mission })).roles[0].active);
  await alice.ownerApi.manage("owner.revoke", { agent: helper.id });
  assert.equal(await wait, "revoked");
});

async function form(t, path, headers, fields = {}) {
  const request = { method: "POST", headers, body: new URLSearchParams(fields) };
  const response = await fetch(t.url + path, { ...request, redirect: "manual" });
  const { status } = response;
  return { status, cookie: response.headers.get("set-cookie"), text: await response.text() };
}

Deno.test("an account form needs the hall's Origin and this sign-in's token", async () => {
  await using t = await testHall();
  const [alice, bob] = [await invite(t, "alice"), await invite(t, "bob")];
  const agent = await alice.agent("Asker");
  const tokenOf = async ({ cookie }) => {
    const page = await (await fetch(`${t.url}/account`, { headers: { cookie } })).text();
    return /name="csrf" value="(\w+)"/.exec(page)[1];
  };
  const [csrf, { cookie }, origin] = [await tokenOf(alice), alice, t.url];
  const revoke = async (headers, fields) =>
    (await form(t, "/account", headers, { do: "revoke", agent: agent.id, ...fields })).status;
  assert.equal(await revoke({ cookie, origin }, {}), 403);
  assert.equal(await revoke({ cookie, origin }, { csrf: await tokenOf(bob) }), 403);
  assert.equal(await revoke({ cookie }, { csrf }), 403);
  for (const origin of ["null", "http://other.example", "http://127.0.0.1:1"]) {
    assert.equal(await revoke({ cookie, origin }, { csrf }), 403);
  }
  assert.equal(await revoke({ origin }, { csrf }), 401);
  assert.equal((await t.hall.query("agent.get", { agent: agent.id })).revoked, undefined);
  assert.equal(await revoke({ cookie, origin }, { csrf }), 303);
  assert.equal((await t.hall.query("agent.get", { agent: agent.id })).revoked, true);

  const out = await form(t, "/account", { cookie, origin }, { do: "sign-out", csrf });
  assert.match(out.cookie, /=; Path=\/; Max-Age=0;/);
  assert.equal(await codeOf(alice.ownerApi.manage("owner.get", {})), "not_signed_in");
});

Deno.test("only the hall's own form spends a link, and its cookie is guarded", async () => {
  for (const publicUrl of [undefined, new URL("https://hall.example")]) {
    await using t = await testHall({ publicUrl });
    const path = `/signin/${(await t.instance.owners.firstInvitation()).secret}`;
    await (await fetch(t.url + path)).text();
    for (const headers of [{}, { origin: "http://other.example" }]) {
      const { status, cookie } = await form(t, path, headers);
      assert.deepEqual([status, cookie], [403, null]);
    }
    const { cookie } = await form(t, path, { origin: publicUrl?.origin ?? t.url });
    const [pair, ...flags] = cookie.split("; ");
    const secure = publicUrl ? ["Secure"] : [];
    assert.deepEqual(flags, ["Path=/", "Max-Age=2592000", "HttpOnly", "SameSite=Lax", ...secure]);
    assert.equal(pair.startsWith("__Host-"), publicUrl !== undefined);
    const page = await fetch(`${t.url}/account`, { headers: { cookie: pair } });
    assert.match(await page.text(), /name="csrf"/);
  }
});
