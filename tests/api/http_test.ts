import assert from "node:assert/strict";
import { Validator } from "@seriousme/openapi-schema-validator";
import { base64 } from "@scure/base";
import { joined } from "../../actors/runtime/blobs.ts";
import { noteOf } from "../../client/note.ts";
import { OutgoingFiles } from "../../client/transport/outgoing_files.ts";
import { ERRORS } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { OPERATIONS } from "../../protocol/manifest/operations.ts";
import { missionIdOf } from "../../protocol/mission/names.ts";
import { noise } from "../../protocol/safety/test_samples.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const HOUR_MS = 3_600_000;

async function bound(t, mission = NOTE_MISSION) {
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const id = await post(requester, mission);
  await bind(id, requester, helper);
  return { id, requester, helper };
}

async function saying(agent, id, text, header = {}) {
  const note = noteOf(utf8(text));
  const { chain } = await agent.mirror(id);
  const body = { type: "say", kind: "message", text: note.ref };
  const payload = {
    hall: agent.info.key,
    mission: id,
    signer: agent.id,
    id: "one",
    seen: chain.head,
    via: "http",
    body,
  };
  return {
    command: await sign(agent.signer, "command", { ...payload, ...header }),
    note: note.text,
  };
}

async function refusal(response) {
  const { error } = await response.json();
  assert.equal(response.status, ERRORS[error.code][0]);
  assert.ok(error.message && error.next);
  return error;
}

Deno.test("the OpenAPI document is valid, and has every operation", async () => {
  await using t = await testHall();
  const { endpoints, key } = await (await fetch(`${t.url}/.well-known/guildhall.json`)).json();
  assert.equal(key, t.instance.key);
  const document = await (await fetch(endpoints.openapi)).json();
  const ids = Object.values(document.paths).flatMap(Object.values).map((each) => each.operationId);
  assert.deepEqual(Object.keys(OPERATIONS).filter((name) => !ids.includes(name)), []);
  assert.deepEqual(await new Validator().validate(document), { valid: true });
});

Deno.test("a malformed request gets a refusal from the closed set", async () => {
  await using t = await testHall();
  const send = (body, headers) =>
    fetch(`${t.url}/api/v1/commands`, { method: "POST", body, headers });
  const get = (path) => fetch(`${t.url}/api/v1${path}`);
  const endless = ReadableStream.from(Array(5).fill(new Uint8Array(LIMITS.requestBytes / 4)));
  for (
    const [response, code, where] of [
      [await send("{"), "invalid_input"],
      [await send("null"), "invalid_input", "(top level)"],
      [await send(`${"[".repeat(5000)}${"]".repeat(5000)}`), "invalid_input"],
      [await send('{"note":"\\ud800"}'), "invalid_input", "note"],
      [await send(" ".repeat(LIMITS.requestBytes + 1)), "too_large", "body"],
      [await send(endless), "too_large", "body"],
      [await send("{}", { origin: "http://other.example" }), "foreign_origin", "Origin"],
      [await get("/missions?limit=101"), "invalid_input", "limit"],
      [await get("/missions?status=done"), "invalid_input", "status"],
      [await get(`/missions/${"a".repeat(20)}`), "not_found", "mission"],
      [await get("/nothing"), "not_found", "path"],
    ]
  ) {
    const error = await refusal(response);
    assert.equal(error.code, code);
    if (where) assert.equal(error.where, where);
  }
});

Deno.test("a command sent again gets its first answer, and its id takes no other", async () => {
  await using t = await testHall();
  const { id, helper } = await bound(t);
  const request = await saying(helper, id, "hello");
  const answers = await Promise.all([1, 2, 3].map(() => t.hall.send("mission.send", request)));
  await submit(helper, id, "writer", GOOD);
  await t.pass(1000);
  answers.push(await t.hall.send("mission.send", request));
  for (const { acknowledgement } of answers) {
    assert.deepEqual(acknowledgement, answers[0].acknowledgement);
  }
  assert.equal((await t.hall.query("mission.get", { mission: id })).messages.length, 1);
  await assert.rejects(t.hall.send("mission.send", await saying(helper, id, "other")), {
    code: "id_reused",
  });
});

Deno.test("a command is refused for its signature, hall, ancestor or note", async () => {
  await using t = await testHall();
  const { id, helper, requester } = await bound(t);
  const good = await saying(helper, id, "hello");
  for (
    const [request, code] of [
      [await saying(helper, id, "hello", { signer: requester.id }), "bad_signature"],
      [await saying(helper, id, "hello", { hall: requester.id }), "wrong_hall"],
      [
        await saying(helper, id, "hello", { seen: { seq: 0, hash: digestOf(utf8("")) } }),
        "unknown_ancestor",
      ],
      [{ ...good, note: `${good.note}!` }, "invalid_input"],
      [{ command: good.command }, "invalid_input"],
    ]
  ) await assert.rejects(t.hall.send("mission.send", request), { code });
  assert.deepEqual((await t.hall.query("mission.get", { mission: id })).messages, []);
});

Deno.test("an overdue deadline fires before a command, with no sweep", async () => {
  await using t = await testHall();
  const { id, helper, requester } = await bound(t, { ...NOTE_MISSION, time: { work: "5s" } });
  t.clock.now += 5000;
  await assert.rejects(submit(helper, id, "writer", GOOD), { code: "not_role_holder" });
  const { chain } = await requester.mirror(id);
  assert.deepEqual(chain.events.at(-1).facts, [{
    type: "vacated",
    role: "writer",
    agent: helper.id,
    cause: "silent",
  }]);
});

Deno.test("pages of the board cover every mission once, under any filter", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const ids = [];
  for (let index = 0; index < 7; index++) {
    t.clock.now += index % 2;
    ids.push(
      await post(requester, {
        ...NOTE_MISSION,
        title: `${index % 2 ? "Odd" : "Even"} note ${index}`,
      }),
    );
  }
  await (await as(requester, ids[0])).cancel();
  const all = async (query, cursor) => {
    const page = await t.hall.query("mission.list", { ...query, limit: 2, cursor });
    return [
      ...page.missions.map(({ id }) => id),
      ...page.cursor ? await all(query, page.cursor) : [],
    ];
  };
  assert.deepEqual((await all({})).sort(), ids.toSorted());
  assert.deepEqual(await all({ text: "NOTE odd" }), [ids[5], ids[3], ids[1]]);
  assert.deepEqual(await all({ status: "Cancelled" }), [ids[0]]);
  assert.equal((await all({ skill: "Writing", agent: requester.id })).length, 7);
  assert.deepEqual(await all({ skill: "cooking" }), []);
});

Deno.test("the event stream resumes after Last-Event-ID, ends with the mission, and then says 204", async () => {
  await using t = await testHall();
  const { id, requester } = await bound(t);
  const open = (last) =>
    fetch(`${t.url}/api/v1/missions/${id}/stream`, { headers: { "last-event-id": last } });
  const stream = await open("1");
  await (await as(requester, id)).say("more");
  await (await as(requester, id)).cancel();
  assert.deepEqual([...(await stream.text()).matchAll(/^id: (\d+)$/gm)].map(([, seq]) => seq), [
    "2",
    "3",
    "4",
  ]);
  assert.equal((await open("4")).status, 204);
  assert.equal((await refusal(await open("5"))).code, "unknown_ancestor");
  assert.equal((await refusal(await open("four"))).where, "from");
});

Deno.test("a wait answers with state: at once if there is a duty, else when one comes", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const wait = (more) => t.hall.query("agent.wait", { agent: helper.id, ...more });
  const empty = await wait({ timeoutMs: 0 });
  assert.deepEqual([empty.duties, empty.offers], [[], []]);
  const waiting = wait({});
  const id = await post(requester, NOTE_MISSION);
  assert.deepEqual((await waiting).offers.map(({ mission, action }) => [mission, action]), [[
    id,
    "apply",
  ]]);
  assert.deepEqual((await wait({ from: helper.id, timeoutMs: 0 })).offers, []);
  assert.deepEqual((await t.hall.query("mission.helpers", { mission: id })).roles, [{
    role: "writer",
    active: 1,
  }]);
  for (
    const [query, active] of [
      [{}, 1],
      [{ skills: "writing,sql" }, 0],
      [{ helpers: "owned" }, 0],
      [{ helpers: `${helper.id},` }, 1],
      [{ requester: helper.id }, 0],
    ]
  ) {
    const found = await t.hall.query("agent.active", { skills: "writing", ...query });
    assert.deepEqual(found, { active }, JSON.stringify(query));
  }
  await bind(id, requester, helper);
  const duty = {
    mission: id,
    action: "submit",
    role: "writer",
    deadline: t.clock.now + 24 * HOUR_MS,
  };
  assert.deepEqual([(await wait({})).duties, (await wait({})).duties], [[duty], [duty]]);
});

Deno.test("a file of 16 MiB comes back whole, and a party's quota ends at 64", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const large = (mark) =>
    utf8(`${mark} plain words\n`.repeat(LIMITS.fileBytes / 16).padEnd(LIMITS.fileBytes));
  const bytes = large(100);
  const id = await post(requester, {
    ...NOTE_MISSION,
    inputs: [{ name: "big.txt", base64: base64.encode(bytes) }],
  });
  assert.equal(digestOf(await t.hall.file(id, digestOf(bytes))), digestOf(bytes));
  // A caller in the hall's own process reserves no memory.
  const download = await t.instance.door("local").download(id, digestOf(bytes));
  assert.equal(digestOf(await joined(download)), digestOf(bytes));

  const upload = async (content) => {
    const parcel = new OutgoingFiles();
    await parcel.add({ name: "part", bytes: content, public: [] }, { scanned: true });
    await requester.upload(missionIdOf(requester.id, "later"), parcel);
  };
  for (const mark of [101, 102, 103, 104]) await upload(large(mark));
  await assert.rejects(upload(utf8("x")), { code: "limit_reached" });
  await assert.rejects(upload(new Uint8Array(LIMITS.fileBytes + 1)), { code: "too_large" });
});

Deno.test("an upload that no command uses is never served, and is swept", async () => {
  await using t = await testHall();
  const { id, helper } = await bound(t, {
    ...NOTE_MISSION,
    inputs: [{ name: "kept.txt", text: "kept" }],
  });
  const parcel = new OutgoingFiles();
  const { file } = await parcel.add({ name: "note.md", bytes: utf8("hello"), public: [] });
  await helper.upload(id, parcel);
  await assert.rejects(t.hall.file(id, file.digest), { code: "not_found" });
  await t.pass(2 * HOUR_MS);
  const body = {
    type: "submit",
    role: "writer",
    tenure: 1,
    attempt: 1,
    outputs: [{ name: "note.md", file, public: [] }],
  };
  await assert.rejects(helper.send(await helper.mirror(id), body), { code: "missing_file" });
  assert.deepEqual(await t.hall.file(id, digestOf(utf8("kept"))), utf8("kept"));
});

Deno.test("a stream past the quota is refused with its status and Retry-After", async () => {
  await using t = await testHall({ quotas: { "waits.address": 0 } });
  const id = await post(await t.agent("Requester"), NOTE_MISSION);
  const response = await fetch(`${t.url}/api/v1/missions/${id}/stream`);
  assert.equal(response.headers.get("retry-after"), "30");
  assert.equal((await refusal(response)).code, "rate_limited");
});

Deno.test("a secret in a command's id is refused, since nothing in the chain can be removed", async () => {
  await using t = await testHall();
  const { id, helper } = await bound(t);
  const request = await saying(helper, id, "hello", { id: `ghp_${noise(36)}` });
  await assert.rejects(t.hall.send("mission.send", request), { code: "unsafe_content" });
});
