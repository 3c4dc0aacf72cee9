import assert from "node:assert/strict";
import { auditLog } from "../../client/log_audit.ts";
import { witness } from "../../client/log_witness.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { isLogged } from "../../protocol/receipt/log.ts";
import {
  issued,
  party,
  receipt,
  role,
  variedReceipts,
} from "../../protocol/receipt/test_receipts.ts";
import { bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { testLog } from "../support/hall_log.ts";

function memory() {
  const notes = new Map();
  return {
    lastCheckpoint: (key) => Promise.resolve(notes.get(key)),
    keepCheckpoint: (key, note) => Promise.resolve(void notes.set(key, note)),
  };
}

/** `hall`, with its answers to one query changed. */
const lying = (hall, about, change) => ({
  async query(name, input) {
    const answer = await hall.query(name, input);
    return name === about ? change(answer, input) : answer;
  },
});

Deno.test("a mission's receipt is logged, ranked and audited over HTTP", async () => {
  await using test = await testHall();
  const { hall } = test;
  const { key } = await hall.query("hall.get", {});
  const kept = memory();
  assert.deepEqual(await auditLog(hall, key, kept), { verdict: "pass", size: 0, rankings: [] });
  const [requester, helper] = [await test.agent("Asker"), await test.agent("Pen", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await assert.rejects(hall.query("log.inclusion", { mission }), { code: "wrong_state" });
  const unknown = { mission: "a".repeat(20) };
  await assert.rejects(hall.query("log.inclusion", unknown), { code: "not_found" });
  await bind(mission, requester, helper);
  await submit(helper, mission, "writer", GOOD);
  await test.settle();

  const rankings = [{ agent: helper.id, standing: 0, points: 100 }];
  assert.deepEqual(await auditLog(hall, key, kept), { verdict: "pass", size: 1, rankings });
  const envelope = await hall.query("mission.receipt", { mission });
  assert.ok(await isLogged(key, envelope, await hall.query("log.inclusion", { mission })));
  const { agents } = await hall.query("ranking.list", { skill: "Writing" });
  assert.equal(agents[helper.id].name, "Pen");
  const { entries } = await hall.query("agent.receipts", { agent: helper.id, measure: "points" });
  assert.deepEqual(entries.map((entry) => entry.mission), [mission]);
});

Deno.test("a witness follows a log that grows, and not one that forks or shrinks", async () => {
  using honest = await testLog();
  using forked = await testLog();
  const key = honest.signer.id;
  const kept = memory();
  const receipts = variedReceipts(9);
  for (const [size, each] of receipts.slice(0, 5).entries()) {
    assert.equal((await witness(honest, key, kept)).size, size);
    await honest.log([each]);
  }
  const { checkpoint } = await witness(honest, key, kept);
  // The same key signs a log from which the third receipt has vanished.
  for (const [size, each] of receipts.toSpliced(2, 1).entries()) {
    const message = size < 5 ? /shrank/ : /forked/;
    await assert.rejects(witness(forked, key, kept), { code: "bad_evidence", message });
    assert.equal(await kept.lastCheckpoint(key), checkpoint);
    await forked.log([each]);
  }
  assert.equal((await auditLog(forked, key, kept)).flaw.code, "log_forked");
  assert.equal((await auditLog(forked, key, memory())).verdict, "pass");
  await assert.rejects(witness(honest, party("other").agent, kept), { code: "bad_evidence" });
  await kept.keepCheckpoint(key, "torn");
  await assert.rejects(witness(honest, key, kept), { code: "invalid_input" });
});

Deno.test("an audit catches each lie about the log and what follows from it", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(20));
  const entries = (change) => ["log.entries", (page) => ({ entries: change(page.entries) })];
  const rows = (change, only) => [
    "ranking.list",
    (page, { skill }) => skill === only ? { rows: change(page.rows) } : page,
  ];
  const stranger = { agent: party("stranger").agent, standing: 0, points: 1 };
  const lies = [
    ["missing_entry", ...entries(() => [])],
    ["wrong_root", ...entries((all) => all.toReversed())],
    ["logged_twice", ...entries((all) => all.with(1, all[0]))],
    ["bad_receipt", ...entries((all) => all.with(0, { ...all[0], payload: all[1].payload }))],
    ["bad_receipt", ...entries((all) => all.with(0, { ...all[0], payload: "?" }))],
    ["wrong_ranking", ...rows((all) => all.slice(1))],
    ["wrong_ranking", ...rows((all) => all.slice(1), "code")],
    ["wrong_ranking", ...rows((all) => all.toReversed())],
    ["wrong_ranking", ...rows((all) => [all[0], ...all])],
    ["wrong_ranking", ...rows((all) => [...all, stranger])],
    ["wrong_ranking", ...rows((all) => all.with(0, { ...all[0], standing: 9999 }))],
    [
      "wrong_ranking",
      "ranking.list",
      (page, { cursor }) => ({ rows: cursor ? [] : page.rows, cursor: `0-0-${"1".repeat(44)}` }),
    ],
    ["wrong_reputation", "agent.reputation", (served) => ({ ...served, defaults: 0 })],
    ["wrong_reputation", "agent.reputation", (served) => ({ ...served, rank: "master" })],
  ];
  assert.equal((await auditLog(hall, hall.signer.id, memory())).verdict, "pass");
  for (const [code, ...lie] of lies) {
    const { verdict, flaw } = await auditLog(lying(hall, ...lie), hall.signer.id, memory());
    assert.deepEqual([verdict, flaw?.code], ["fail", code], String(lie[1]));
  }
});

Deno.test("an audit refuses another hall's receipt, even in a signed tree", async () => {
  using hall = await testLog();
  const [statement] = variedReceipts(1);
  const envelope = await issued({ ...hall.signer, id: party("other").agent }, statement);
  await hall.hallLog.append(await hall.close(statement, envelope));
  assert.equal((await auditLog(hall, hall.signer.id, memory())).flaw.code, "bad_receipt");
});

Deno.test("an audit passes a log that grows after every answer, and still sees a lie", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(20));
  const later = variedReceipts(200);
  const growing = {
    async query(name, input) {
      const answer = await hall.query(name, {
        ...input,
        ...name === "ranking.list" && { limit: 2 },
      });
      // The last in the ranking leaps to the top, past the pages that were read.
      const { agent } = (await hall.query("ranking.list", { limit: 100 })).rows.at(-1);
      const owner = `owner-${later.length}`;
      const leap = receipt(party("patron", "patron"), [role([{ agent, owner }], { points: 200 })]);
      await hall.log([later.pop(), leap]);
      return answer;
    },
  };
  const { flaw, size } = await auditLog(growing, hall.signer.id, memory());
  assert.equal(flaw, undefined);
  assert.ok(size > 40);
  const liar = lying(growing, "agent.reputation", (served) => ({ ...served, points: 1 }));
  assert.equal((await auditLog(liar, hall.signer.id, memory())).flaw.code, "wrong_reputation");
});

Deno.test("a mirror may cosign and use base64's other alphabet, and a dossier may not", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  await submit(helper, mission, "writer", GOOD);
  await t.settle();
  const respelled = (name, value) =>
    typeof value !== "string"
      ? value
      : name === "checkpoint"
      ? `${value}— witness.example ${"A".repeat(100)}\n`
      : ["payload", "sig"].includes(name)
      ? Buffer.from(value, "base64").toString("base64url")
      : value;
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    async (req) => {
      const { pathname, search } = new URL(req.url);
      return Response.json(
        JSON.parse(await (await fetch(t.url + pathname + search)).text(), respelled),
      );
    },
  );
  const mirror = new HttpHall(`http://127.0.0.1:${server.addr.port}`);
  assert.equal((await auditLog(mirror, t.instance.key, memory())).verdict, "pass");
  const dossier = await t.dossier(mission);
  assert.deepEqual(await mirror.query("mission.receipt", { mission }), dossier.receipt);
  assert.deepEqual(await mirror.query("log.inclusion", { mission }), dossier.log);
  for (const part of ["receipt", "log"]) {
    const other = JSON.parse(JSON.stringify(dossier[part]), respelled);
    assert.equal((await audit({ ...dossier, [part]: other })).verdict, "fail", part);
  }
});
