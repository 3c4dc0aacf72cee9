import assert from "node:assert/strict";
import { createPublicKey, verify } from "node:crypto";
import {
  ListTasksRequest,
  SendMessageRequest,
  StreamResponse,
  Task,
  verifyAgentCardSignature,
} from "@a2a-js/sdk";
import { A2AClient as OldClient } from "a2a-sdk-0.3/client";
import { Ajv2020 } from "ajv/dist/2020.js";
import { A2aHall } from "../../client/transport/a2a_hall.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { QUERIES, SIGNED } from "../../protocol/manifest/operations.ts";
import { passOf } from "../../protocol/manifest/pass.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { canonical } from "../../protocol/trust/canonical.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { sign } from "../../protocol/trust/signing.ts";
import {
  a2aAgent,
  officialClient,
  refusedWith,
  tell,
  twoInstances,
  userMessage,
} from "../support/a2a.ts";
import { as, BAD, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const CARD = "/.well-known/agent-card.json";
const json = async (url) => (await fetch(url)).json();
const operation = (operation, input) => [{ data: { operation, input } }];
const taskOf = async (client, id) => Task.toJSON(await client.getTask({ id }));

async function keyOf(kid, jku) {
  const jwk = (await json(jku)).keys.find((key) => key.kid === kid);
  return createPublicKey({ key: jwk, format: "jwk" });
}

async function cancelling(t, agent, mission, body = { type: "cancel" }) {
  const { head: seen } = await t.hall.query("mission.get", { mission });
  const header = { hall: t.instance.key, signer: agent.id, id: crypto.randomUUID(), via: "a2a" };
  return { command: await sign(agent.signer, "command", { ...header, mission, seen, body }) };
}

Deno.test("the card is signed as it is served, in each form, and no change passes", async () => {
  for (const isPrivate of [false, true]) {
    await using t = await testHall({ private: isPrivate });
    for (const query of ["", "?A2A-Version=0.3", "?A2A-Version=1.0"]) {
      const card = await json(t.url + CARD + query);
      assert.doesNotMatch(JSON.stringify(card), /\$case|[^ -~]/);
      assert.equal(card.url, query.endsWith("1.0") ? undefined : `${t.url}/a2a`);
      assert.equal("securitySchemes" in card, isPrivate);
      await verifyAgentCardSignature(keyOf)(card);

      const { signatures, ...rest } = card;
      const { protected: header, signature } = signatures.at(-1);
      const { kid, jku } = JSON.parse(Buffer.from(header, "base64url"));
      assert.equal(kid, t.instance.key);
      const key = await keyOf(kid, jku);
      const holds = (fields) =>
        verify(
          null,
          utf8(`${header}.${Buffer.from(canonical(fields)).toString("base64url")}`),
          key,
          Buffer.from(signature, "base64url"),
        );
      assert.ok(holds(rest));
      assert.ok(!holds({ ...rest, url: `${t.url}/elsewhere` }));
    }
  }
});

Deno.test("the card's skills are the manifest's, and it vouches for their schemas", async () => {
  await using t = await testHall();
  const response = await fetch(t.url + CARD);
  const card = await response.json();
  const names = [...Object.keys(QUERIES), ...Object.keys(SIGNED), "file.get"].sort();
  assert.deepEqual(card.skills.map(({ id }) => id).sort(), names);
  const headers = { "if-none-match": response.headers.get("etag") };
  assert.equal((await fetch(t.url + CARD, { headers })).status, 304);

  const { schemas, schemasDigest } = card.capabilities.extensions[0].params;
  const text = await (await fetch(schemas)).text();
  assert.equal(digestOf(utf8(text)), schemasDigest);
  const { operations } = JSON.parse(text);
  assert.deepEqual(Object.keys(operations).sort(), names);

  const ada = await a2aAgent(t, "Ada");
  const mission = await post(ada, NOTE_MISSION);
  const ajv = new Ajv2020({ strict: false });
  const reply = await tell(await officialClient(t.url), operation("mission.get", { mission }));
  assert.ok(ajv.validate(operations["mission.get"].output, reply.parts[0].data.output));
  assert.ok(ajv.validate(operations["mission.send"].input, await cancelling(t, ada, mission)));
  assert.ok(!ajv.validate(operations["mission.send"].input, { command: {} }));
});

Deno.test("a mission runs through A2A, and is followed as a task on another instance", async () => {
  await using halls = await twoInstances();
  const { one, two } = halls;
  const [ada, bo] = [await a2aAgent(one, "Ada"), await a2aAgent(one, "Bo", ["writing"])];
  const id = await post(ada, NOTE_MISSION);
  const client = await officialClient(two.url);
  const stream = client.resubscribeTask({ id });
  const { task } = StreamResponse.toJSON((await stream.next()).value);
  assert.equal(task.status.state, "TASK_STATE_SUBMITTED");
  const watching = () =>
    Array.fromAsync(new A2aHall(two.url).watch(id, 0, new AbortController().signal));
  const watched = watching();

  await bind(id, ada, bo);
  await submit(bo, id, "writer", BAD);
  await one.settle();
  const working = await taskOf(client, id);
  assert.deepEqual([working.status.state, working.artifacts], ["TASK_STATE_WORKING", undefined]);
  await submit(bo, id, "writer", GOOD);
  await one.settle();
  await two.settle();

  const updates = (await Array.fromAsync(stream)).map(StreamResponse.toJSON);
  const { events } = await one.hall.query("mission.events", { mission: id });
  const statuses = updates.flatMap(({ statusUpdate }) => statusUpdate ?? []);
  assert.deepEqual(statuses.map(({ metadata }) => metadata.event), events.slice(1));
  assert.deepEqual(
    updates.filter(({ statusUpdate }) => statusUpdate?.status.state === "TASK_STATE_COMPLETED"),
    [updates.at(-1)],
  );
  assert.deepEqual(await watched, events);
  assert.deepEqual(await watching(), events);
  const sent = events.filter(({ command }) => command.payload.signer !== one.instance.key);
  assert.deepEqual([...new Set(sent.map(({ transport }) => transport))], ["a2a"]);

  const { artifacts } = await taskOf(client, id);
  assert.deepEqual(
    updates.flatMap(({ artifactUpdate }) => artifactUpdate?.artifact ?? []),
    artifacts,
  );
  const [note, receipt] = artifacts;
  assert.equal(await (await fetch(note.parts[0].url)).text(), GOOD["note.md"]);
  assert.deepEqual(await ada.hall.file(id, note.metadata.digest), utf8(GOOD["note.md"]));
  assert.deepEqual(receipt.parts[0].data, await one.hall.query("mission.receipt", { mission: id }));
  assert.equal((await audit(utf8(JSON.stringify(await one.dossier(id))))).verdict, "pass");

  await refusedWith(-32004, client.resubscribeTask({ id }).next());
  await refusedWith(-32004, tell(client, [{ text: "More?" }], { taskId: id }));
  await refusedWith(-32002, client.cancelTask({ id }));
});

Deno.test("a file of the largest size goes in and comes out", async () => {
  await using t = await testHall();
  const [ada, bo] = [await a2aAgent(t, "Ada"), await a2aAgent(t, "Bo", ["writing"])];
  const id = await post(ada, NOTE_MISSION);
  await bind(id, ada, bo);
  const bytes = utf8("".padEnd(LIMITS.fileBytes, "hello there\n"));
  await submit(bo, id, "writer", { "note.md": bytes });
  assert.equal(digestOf(await ada.hall.file(id, digestOf(bytes))), digestOf(bytes));
});

Deno.test("only the requester's signed cancel command cancels, on any instance", async () => {
  await using halls = await twoInstances();
  const { one, two } = halls;
  const [ada, bo] = [await one.agent("Ada"), await one.agent("Bo")];
  const [id, other] = [await post(ada, NOTE_MISSION), await post(ada, NOTE_MISSION)];
  const client = await officialClient(two.url);
  const cancel = (metadata) => client.cancelTask({ id, metadata });
  const signed = await cancelling(one, ada, id);
  const bos = await cancelling(one, bo, id);

  assert.match((await refusedWith(-32002, cancel())).next, /metadata\.command/);
  assert.equal((await refusedWith(-32002, cancel(bos))).code, "not_requester");
  const forged = { command: { ...signed.command, signature: bos.command.signature } };
  assert.equal((await refusedWith(-32602, cancel(forged))).code, "bad_signature");
  await refusedWith(-32602, cancel(await cancelling(one, ada, other)));
  await refusedWith(-32602, cancel(await cancelling(one, ada, id, { type: "withdraw" })));
  for (const mission of [id, other]) {
    assert.equal((await one.hall.query("mission.get", { mission })).status, "recruiting");
  }
  assert.equal(Task.toJSON(await cancel(signed)).status.state, "TASK_STATE_CANCELED");
  assert.equal((await one.hall.query("mission.get", { mission: id })).status, "cancelled");
});

Deno.test("ListTasks pages and filters the board, and shows nobody's guide", async () => {
  await using t = await testHall();
  const ada = await t.agent("Ada");
  const ids = [];
  for (const _ of [1, 2, 3]) {
    ids.push(await post(ada, NOTE_MISSION));
    await t.pass(1000);
  }
  await (await as(ada, ids[1])).cancel();
  const client = await officialClient(t.url);
  await tell(client, [{ text: "Hello" }]);
  const list = (params) => client.listTasks(ListTasksRequest.fromJSON(params));
  const listed = async (params) => (await list(params)).tasks.map(({ id }) => id);

  assert.deepEqual(await listed({}), [ids[1], ids[2], ids[0]]);
  const { nextPageToken: pageToken, tasks, totalSize } = await list({ pageSize: 2 });
  assert.equal(totalSize, 3);
  assert.equal((await list({ pageSize: 1, status: "TASK_STATE_SUBMITTED" })).totalSize, 2);
  assert.deepEqual(tasks.map(({ artifacts }) => artifacts), [[], []]);
  assert.deepEqual(await listed({ pageSize: 2, pageToken }), [ids[0]]);
  assert.deepEqual(await listed({ status: "TASK_STATE_SUBMITTED" }), [ids[2], ids[0]]);
  assert.deepEqual(await listed({ status: "TASK_STATE_INPUT_REQUIRED" }), []);
  assert.deepEqual(await listed({ contextId: ids[0] }), [ids[0]]);
  assert.deepEqual(await listed({ contextId: "a".repeat(20) }), []);
  assert.deepEqual(await listed({ statusTimestampAfter: new Date(t.now()).toISOString() }), [
    ids[1],
  ]);
  const closed = await list({ status: "TASK_STATE_CANCELED", includeArtifacts: true });
  assert.deepEqual(closed.tasks.map(({ artifacts }) => artifacts[0].name), ["receipt"]);
  for (const bad of [{ pageSize: 101 }, { pageToken: "x" }, { statusTimestampAfter: "today" }]) {
    await refusedWith(-32602, list(bad));
  }
});

Deno.test("ListTasks follows the last update across pages, whichever instance made it", async () => {
  await using halls = await twoInstances();
  const { one, two } = halls;
  const ada = await one.agent("Ada");
  const client = await officialClient(two.url);
  const ids = [];
  const step = async (act) => {
    await one.pass(1000);
    await act();
    const listed = [];
    let pageToken = "";
    do {
      const page = await client.listTasks(ListTasksRequest.fromJSON({ pageSize: 1, pageToken }));
      assert.equal(page.totalSize, ids.length);
      listed.push(ids.indexOf(page.tasks[0].id));
      pageToken = page.nextPageToken;
    } while (pageToken);
    return listed;
  };
  const add = async () => ids.push(await post(ada, NOTE_MISSION));
  for (const order of [[0], [1, 0], [2, 1, 0]]) assert.deepEqual(await step(add), order);
  assert.deepEqual(await step(async () => (await as(ada, ids[0])).say("Anyone?")), [0, 2, 1]);
  assert.deepEqual(await step(async () => (await as(ada, ids[1])).cancel()), [1, 0, 2]);
  const addClosed = async () => (await as(ada, ids[await add() - 1])).cancel();
  assert.deepEqual(await step(addClosed), [3, 1, 0, 2]);
});

Deno.test("the card is also where clients from before 0.3 look", async () => {
  await using t = await testHall({ party: "ready" });
  for (const base of [t.url, `${t.url}/agents/scout`]) {
    assert.equal((await json(`${base}/.well-known/agent.json`)).url, `${base}/a2a`);
  }
});

Deno.test("a missing or bad bearer gets 401 and a challenge", async () => {
  await using t = await testHall({ private: true });
  const ada = await (await invite(t, "ada")).agent("Ada");
  const pass = (hall = t.instance.key, at = t.now()) => passOf(ada.signer, hall, at);
  const invalid = [401, 'Bearer realm="guildhall", error="invalid_token"'];
  const cases = [
    [undefined, [401, 'Bearer realm="guildhall"']],
    ["nonsense", invalid],
    [await pass(ada.id), invalid],
    [await pass(undefined, t.now() - 86_400_000), invalid],
    [await pass(), [200, null]],
  ];
  for (const [bearer, expected] of cases) {
    const response = await fetch(`${t.url}/a2a`, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...bearer && { authorization: `Bearer ${bearer}` },
      },
      body: JSON.stringify({ jsonrpc: "2.0", id: 7, method: "ListTasks" }),
    });
    assert.deepEqual([response.status, response.headers.get("www-authenticate")], expected);
    assert.equal((await response.json()).id, 7);
  }
});

Deno.test("plain text gets a guide, sent or streamed, whose example works", async () => {
  await using t = await testHall();
  const client = await officialClient(t.url);
  const task = await tell(client, [{ text: "What can you do?" }]);
  const { text } = task.artifacts[0].parts[0];
  const reply = await tell(client, [{ data: JSON.parse(/\{.*\}/.exec(text)[0]) }]);
  assert.deepEqual(reply.parts[0].data.output.missions, []);
  assert.deepEqual(await taskOf(client, task.id), task);
  const request = SendMessageRequest.fromJSON({ message: userMessage([{ text: "Hi" }]) });
  const events = await Array.fromAsync(client.sendMessageStream(request), StreamResponse.toJSON);
  assert.deepEqual(events.map(({ task }) => task.artifacts), [task.artifacts]);
});

Deno.test("a refusal is the same as over HTTP, and no owner's operation is carried", async () => {
  await using t = await testHall({ quotas: { "enter.address": 1 } });
  const ada = await t.agent("Ada");
  const hall = new A2aHall(t.url);
  const payload = { hall: t.instance.key, signer: ada.id, at: t.now(), name: "Ada", skills: [] };
  const profile = await sign(ada.signer, "profile", payload);
  for (
    const [code, call] of [
      ["not_found", (hall) => hall.query("mission.get", { mission: "a".repeat(20) })],
      ["invalid_input", (hall) => hall.send("mission.send", { comand: {} })],
      ["rate_limited", (hall) => hall.send("agent.enter", { profile })],
    ]
  ) {
    const [mine, theirs] = await Promise.all(
      [hall, t.hall].map((each) => call(each).catch((error) => error.toJSON())),
    );
    assert.equal(mine.code, code);
    assert.deepEqual(mine, theirs);
  }
  const client = await officialClient(t.url);
  for (const name of ["owner.pair", "operator.invite", "constructor"]) {
    assert.equal((await refusedWith(-32602, tell(client, operation(name, {})))).where, "operation");
  }
});

Deno.test("a private hall shows its tasks to members alone", async () => {
  await using t = await testHall({ private: true });
  const ada = await (await invite(t, "ada")).agent("Ada");
  const id = await post(ada, NOTE_MISSION);
  const client = await officialClient(t.url);
  for (
    const call of [
      () => client.getTask({ id }),
      () => client.listTasks(ListTasksRequest.fromJSON({})),
      () => client.resubscribeTask({ id }).next(),
      () => client.cancelTask({ id }),
      () => tell(client, [{ text: "Hello" }], { taskId: id }),
      () => tell(client, operation("mission.get", { mission: id })),
    ]
  ) assert.equal((await refusedWith(-32602, call())).code, "not_member");
  assert.match((await tell(client, [{ text: "Hello" }])).parts[0].text, /Guildhall/);
  const member = new A2aHall(t.url, { bearer: () => passOf(ada.signer, t.instance.key, t.now()) });
  assert.equal((await member.query("mission.get", { mission: id })).id, id);
});

Deno.test("a watcher that leaves gives its place back", async () => {
  await using t = await testHall({ quotas: { "waits.address": 1 } });
  const ada = await t.agent("Ada");
  const id = await post(ada, NOTE_MISSION);
  const isFull = () =>
    t.hall.query("agent.wait", { agent: ada.id, timeoutMs: 0 }).then(() => false, (error) => {
      assert.equal(error.code, "rate_limited");
      return true;
    });
  const leave = new AbortController();
  const events = new A2aHall(t.url).watch(id, 0, leave.signal)[Symbol.asyncIterator]();
  await events.next();
  await (await as(ada, id)).say("Anyone?");
  assert.equal((await events.next()).value.seq, 1);
  assert.ok(await isFull());
  const last = events.next();
  leave.abort();
  assert.ok((await last).done);
  for (const until = Date.now() + 60_000; await isFull();) assert.ok(Date.now() < until);
});

Deno.test("the official 0.3 client sends, gets, subscribes and cancels", async () => {
  await using t = await testHall();
  const ada = await t.agent("Ada");
  const id = await post(ada, NOTE_MISSION);
  const client = await OldClient.fromCardUrl(t.url + CARD);
  const asking = (operation) => ({
    message: userMessage([{ kind: "data", data: { operation } }], {
      kind: "message",
      role: "user",
    }),
  });
  const { result } = await client.sendMessage(asking("hall.get"));
  assert.deepEqual([result.kind, result.parts[0].data.output.key], ["message", t.instance.key]);
  const [streamed] = await Array.fromAsync(client.sendMessageStream(asking("mission.list")));
  assert.equal(streamed.parts[0].data.output.missions[0].id, id);
  const { error } = await client.sendMessage(asking("mission.lst"));
  assert.match(error.data[0].metadata.next, /mission\.list/);
  assert.equal((await client.getTask({ id })).result.status.state, "submitted");

  const stream = client.resubscribeTask({ id });
  assert.equal((await stream.next()).value.kind, "task");
  const cancelled = await client.cancelTask({ id, metadata: await cancelling(t, ada, id) });
  assert.equal(cancelled.result.status.state, "canceled");
  assert.deepEqual(
    (await Array.fromAsync(stream)).map(({ kind, final }) => [kind, final]),
    [["artifact-update", undefined], ["status-update", true]],
  );
});
