import assert from "node:assert/strict";
import { ListTasksRequest, Task, verifyAgentCardSignature } from "@a2a-js/sdk";
import { base64 } from "@scure/base";
import { auditPage } from "../../actors/reference/a11y/audit.ts";
import { planRepairs } from "../../actors/reference/a11y/plan.ts";
import { Agent } from "../../client/agent.ts";
import { follow } from "../../client/hire/follow.ts";
import { pause } from "../../client/transport/pause.ts";
import { createHall, partyMission } from "../../main.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { publicKeyOf, signerFromSeed } from "../../protocol/trust/keys.ts";
import { officialClient, refusedWith, tell, twoInstances } from "../support/a2a.ts";
import { as, newSeed, post, testHall } from "../support/hall.ts";

const PAGE = '<html><body><h1>Café</h1><img src="map.png"></body></html>';
const FINDINGS = auditPage(utf8(PAGE));
const raw = (text, mediaType) => ({ raw: base64.encode(utf8(text)), mediaType });
const memberAt = (t, name) => officialClient(`${t.url}/agents/${name}`);
const workOf = async (client, ...parts) => (await tell(client, parts)).artifacts[0].parts[0];

Deno.test("each member's profile links a card that its own key signed", async () => {
  await using t = await testHall({ party: "ready" });
  let agents = [];
  for (const until = Date.now() + 60_000; agents.length < 3; await pause(20)) {
    assert.ok(Date.now() < until);
    ({ agents } = await t.hall.query("agent.list", {}));
  }
  for (const { id, name, skills, card: path } of agents) {
    const card = await (await fetch(t.url + path)).json();
    assert.deepEqual([card.name, card.skills.map(({ id }) => id)], [name, skills]);
    await verifyAgentCardSignature(() =>
      crypto.subtle.importKey("raw", publicKeyOf(id), "Ed25519", false, ["verify"])
    )(card);
  }
  await assert.rejects(memberAt(t, "steward"), /404/);
});

Deno.test("a page or findings, in any kind of part, come back as work", async () => {
  await using t = await testHall({ party: "ready" });
  const [scout, scribe, warden] = await Promise.all(
    ["scout", "scribe", "warden"].map((name) => memberAt(t, name)),
  );
  assert.ok(FINDINGS.length > 0);
  const pages = [{ text: PAGE }, { data: { page: PAGE } }, raw(PAGE, "text/html"), raw(PAGE)];
  const list = JSON.stringify(FINDINGS);
  const audited = await workOf(scout, { text: "Mind each <img>, please." }, raw(PAGE));
  const findings = [audited, { text: list }, { data: FINDINGS }, raw(list, "application/json")];
  for (
    const [clients, parts, data] of [
      [[scout, warden], pages, { findings: FINDINGS }],
      [[scribe, warden], findings, { plan: planRepairs(FINDINGS) }],
    ]
  ) {
    for (const client of clients) {
      for (const part of parts) assert.deepEqual((await workOf(client, part)).data, data);
    }
  }

  assert.match((await workOf(scout, { text: "Hello" })).text, /Send the HTML/);
  const { status } = await tell(scribe, [{ data: { findings: [{ id: 1 }] } }]);
  assert.equal(status.state, "TASK_STATE_FAILED");
  assert.match(status.message.parts[0].text, /not a JSON list of/);
  await refusedWith(-32005, tell(scribe, [{ text: PAGE }]));
  await refusedWith(-32602, tell(scout, [raw(PAGE), raw(PAGE)]));
  assert.match((await refusedWith(-32005, tell(scout, [{ url: t.url }]))).message, /fetches no/);
  const huge = { text: PAGE.padEnd(2 ** 21 + 1) };
  assert.equal((await refusedWith(-32602, tell(scout, [huge]))).code, "too_large");
});

Deno.test("a member's task is on every instance, in no list, and expires", async () => {
  await using halls = await twoInstances({ party: "ready" });
  const [here, there] = [await memberAt(halls.one, "scout"), await memberAt(halls.two, "scout")];
  const task = await tell(here, [{ text: PAGE }], { messageId: "m" });
  const { id } = task;
  assert.deepEqual(Task.toJSON(await there.getTask({ id })), task);
  assert.deepEqual(await tell(there, [{ text: PAGE }], { messageId: "m" }), task);
  assert.notEqual((await tell(there, [{ text: "<p>Other</p>" }], { messageId: "m" })).id, id);
  for (const params of [{}, { contextId: task.contextId }]) {
    assert.deepEqual((await here.listTasks(ListTasksRequest.fromJSON(params))).tasks, []);
  }
  await refusedWith(-32001, (await memberAt(halls.one, "warden")).getTask({ id }));
  await refusedWith(-32002, there.cancelTask({ id }));
  halls.one.clock.now += 3_600_000;
  await refusedWith(-32001, there.getTask({ id }));
});

Deno.test("a member's work is charged to the caller's address, once", async () => {
  await using t = await testHall({ party: "ready", quotas: { "check.address": 1 } });
  const scout = await memberAt(t, "scout");
  for (const _ of [1, 2]) await tell(scout, [{ text: PAGE }], { messageId: "m" });
  assert.equal((await refusedWith(-32603, tell(scout, [{ text: PAGE }]))).code, "rate_limited");
});

Deno.test("the party works through A2A in a hall with no port, under no address's quota", async () => {
  const faults = [];
  const { instance, close } = await createHall({
    seed: newSeed(),
    kv: ":memory:",
    party: "ready",
    quotas: { "enter.address": 1, "command.address": 1 },
    report: (error) => faults.push(error),
  });
  try {
    const hall = instance.door("local");
    const ada = await Agent.connect({
      hall,
      signer: await signerFromSeed(newSeed()),
      via: "local",
    });
    await ada.enter("Ada", []);
    const mission = await post(ada, await partyMission({ drill: false }));
    await follow(await as(ada, mission), {}, AbortSignal.timeout(120_000));
    const { status, agents } = await hall.query("mission.get", { mission });
    assert.equal(status, "completed");
    const { events } = await hall.query("mission.events", { mission });
    const ways = events.filter(({ command }) => agents[command.payload.signer]?.reference)
      .flatMap(({ transport, command }) => [transport, command.payload.via]);
    assert.deepEqual([...new Set(ways)], ["a2a"]);
  } finally {
    await close();
  }
  assert.deepEqual(faults, []);
});
