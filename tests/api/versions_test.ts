import assert from "node:assert/strict";
import { base64 } from "@scure/base";
import { Agent } from "../../client/agent.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { auditLog } from "../../client/log_audit.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf, hexOf } from "../../protocol/trust/digest.ts";
import { RULES_VERSION } from "../../protocol/versions.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

const NEWER = { ...NOTE_MISSION, title: "Newer", rulesVersion: 2 };
const NO_MEMORY = { lastCheckpoint() {}, keepCheckpoint() {} };

/** What a client that names no version gets. */
async function unnamed({ url }, path, init) {
  const response = await fetch(`${url}/api/v1${path}`, init);
  return await response.json();
}

async function complete(test, mission) {
  const [requester, helper] = [await test.agent("Asker"), await test.agent("Pen", ["writing"])];
  const id = await post(requester, mission);
  await bind(id, requester, helper);
  await submit(helper, id, "writer", GOOD);
  await test.settle();
  return id;
}

Deno.test("a mission is posted in the oldest form that can say it, unless it pins one", async () => {
  const [plain, pinned] = [(await prepare(NOTE_MISSION)).terms, (await prepare(NEWER)).terms];
  assert.deepEqual([plain.rulesVersion, "features" in plain], [1, false]);
  assert.deepEqual([pinned.rulesVersion, pinned.features], [2, []]);
  await assert.rejects(prepare({ ...NOTE_MISSION, rulesVersion: RULES_VERSION + 1 }), {
    code: "unsupported_version",
  });
});

Deno.test("a client that names no version is not listed, offered or given a newer mission", async () => {
  await using test = await testHall();
  const [requester, helper] = [await test.agent("Asker"), await test.agent("Pen", ["writing"])];
  const plain = await post(requester, NOTE_MISSION);
  const newer = [];
  for (let count = 0; count < 3; count++) {
    await test.pass(1);
    newer.push(await post(requester, NEWER));
  }
  await (await as(helper, newer[0])).apply();

  const { missions, cursor } = await unnamed(test, "/missions?limit=1");
  assert.deepEqual([missions.map(({ id }) => id), cursor], [[plain], undefined]);
  const wait = await unnamed(test, `/agents/${helper.id}/wait?timeoutMs=0`);
  assert.deepEqual(wait.offers.map(({ mission }) => mission), [plain]);
  assert.deepEqual([wait.duties, wait.engagements], [[], []]);
  assert.equal((await unnamed(test, "/hall")).rulesVersion, 1);
  for (const part of ["", "/events", "/stream", "/receipt", "/dossier", "/helpers", "/removals"]) {
    const { error } = await unnamed(test, `/missions/${newer[0]}${part}`);
    assert.equal(error.code, "not_found", part);
    assert.match(`${error.message} ${error.next}`, /needs rules version 2.*upgrade guildhall/);
  }

  const ours = await test.hall.query("agent.wait", { agent: helper.id, timeoutMs: 0 });
  assert.deepEqual([ours.offers.length, ours.duties.length], [3, 1]);
  assert.equal((await test.hall.query("mission.list", {})).missions.length, 4);
  assert.equal((await unnamed(test, `/missions/${newer[0]}?version=2`)).id, newer[0]);
  assert.equal((await unnamed(test, "/hall?version=999")).rulesVersion, RULES_VERSION);
  assert.equal((await unnamed(test, "/hall?version=two")).error.code, "invalid_input");
});

Deno.test("a post that is too new for the hall is refused as that, and not as malformed", async () => {
  await using test = await testHall();
  const requester = await test.agent("Asker");
  const prepared = await prepare(NEWER);
  for (const change of [{ rulesVersion: RULES_VERSION + 1 }, { features: ["time-travel"] }]) {
    const terms = { ...prepared.terms, ...change };
    const command = { payload: { body: { type: "post", terms } } };
    const refusal = { code: "unsupported_version", message: /this hall is older/ };
    await assert.rejects(test.hall.send("mission.send", { command }), refusal);
    await assert.rejects(requester.post({ ...prepared, terms }), refusal);
  }
  const { terms } = await prepare(NOTE_MISSION);
  await assert.rejects(requester.post({ ...prepared, terms: { ...terms, features: [] } }), {
    code: "invalid_input",
    where: "features",
  });
});

Deno.test("the log holds a newer receipt as a summary of version 1, which pins it", async () => {
  await using test = await testHall();
  const mission = await complete(test, NEWER);
  const envelope = await test.hall.query("mission.receipt", { mission });
  assert.equal(openReceipt(envelope).predicateType, "urn:guildhall:receipt:v2");
  const { entries: [entry] } = await unnamed(test, "/log/entries");
  const { predicateType, predicate, subject } = openReceipt(entry);
  assert.deepEqual([predicateType, predicate.features], ["urn:guildhall:receipt:v1", undefined]);
  assert.equal(subject.at(-1).digest.sha256, hexOf(digestOf(base64.decode(envelope.payload))));
  const log = await auditLog(test.hall, test.instance.key, NO_MEMORY);
  assert.deepEqual([log.verdict, log.rankings[0].points], ["pass", 100]);

  const dossier = await test.dossier(mission);
  assert.equal((await audit(dossier)).verdict, "pass");
  const other = await test.dossier(await complete(test, NEWER));
  for (const forged of [{ ...dossier.log, entry: undefined }, other.log]) {
    assert.equal((await audit({ ...dossier, log: forged })).flaw.code, "not_logged");
  }
  const relabelled = await audit({ ...dossier, format: "guildhall.dossier.v1" });
  assert.deepEqual([relabelled.verdict, relabelled.flaw.where], ["fail", "format"]);
});

Deno.test("an audit of what is too new says unsupported, and accuses nobody", async () => {
  await using test = await testHall();
  const dossier = await test.dossier(await complete(test, NEWER));
  const withTerms = (change) => {
    const copy = structuredClone(dossier);
    Object.assign(copy.events[0].command.payload.body.terms, change);
    return copy;
  };
  for (
    const newer of [
      { format: "guildhall.dossier.v9", chunks: [] },
      withTerms({ rulesVersion: 9, colour: "red" }),
      withTerms({ features: ["time-travel"] }),
    ]
  ) assert.equal((await audit(utf8(JSON.stringify(newer)))).verdict, "unsupported");

  const payload = base64.encode(utf8('{"predicateType":"urn:guildhall:receipt:v9"}'));
  const hall = {
    async query(name, input) {
      const answer = await test.hall.query(name, input);
      return name === "log.entries" ? { entries: [{ ...answer.entries[0], payload }] } : answer;
    },
  };
  assert.equal((await auditLog(hall, test.instance.key, NO_MEMORY)).verdict, "unsupported");
});

Deno.test("a client passes over what it does not know, unless that is signed", async (t) => {
  await using test = await testHall();
  const helper = await test.agent("Other", ["writing"]);
  const mission = await complete(test, NOTE_MISSION);
  await post(await test.agent("Asker"), NOTE_MISSION);
  let [change, requests] = [undefined, 0];
  await using proxy = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (req) => {
    requests++;
    const { pathname, search } = new URL(req.url);
    const answer = await (await fetch(test.url + pathname + search)).json();
    return change(answer) ?? Response.json(answer);
  });
  const hall = new HttpHall(`http://127.0.0.1:${proxy.addr.port}`);

  await t.step("unknown fields, at any depth, and items of an unknown kind", async () => {
    change = (view) => {
      const { posting, pact, roles: [role] } = view;
      const rule = posting.roles[0].outputs[0].rules[0];
      for (const part of [view, posting, rule, pact.text.terms, role.submission.outputs[0]]) {
        part.colour = "red";
      }
      view.next.push({ action: "dance", duty: true });
    };
    const query = ["mission.get", { mission }];
    assert.deepEqual(await hall.query(...query), await test.hall.query(...query));
    change = ({ offers }) => void offers.unshift({ ...offers[0], action: "bid" });
    const { offers } = await hall.query("agent.wait", { agent: helper.id });
    assert.deepEqual(offers.map(({ action }) => action), ["apply"]);
  });

  const error = { code: "moon_is_full", message: "Not tonight.", next: "Wait." };
  for (
    const [what, edit, ask] of [
      ["a field of an event", ({ events }) => void (events[0].colour = "red")],
      ["a field of a command", ({ events }) => void (events[0].command.payload.body.colour = 1)],
      ["a fact", ({ events }) => void events[0].facts.push({ type: "danced" })],
      ["a refusal's code", () => Response.json({ error }, { status: 503 })],
      [
        "a protocol",
        (info) => void (info.protocols = [2]),
        () => Agent.connect({ hall, signer: helper.signer, via: "http" }),
      ],
    ]
  ) {
    await t.step(`${what} that is too new is refused at once`, async () => {
      [change, requests] = [edit, 0];
      await assert.rejects(ask?.() ?? hall.query("mission.events", { mission }), {
        code: "unsupported_version",
        next: /upgrade guildhall/,
      });
      assert.equal(requests, 1);
    });
  }

  await t.step("what is no hall at all is unreachable", async () => {
    change = () => Response.json({ portal: "Sign in to the network" });
    await assert.rejects(new HttpHall(hall.url, { patienceMs: 0 }).query("hall.get", {}), {
      code: "unreachable",
    });
  });
});
