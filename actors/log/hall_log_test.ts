import assert from "node:assert/strict";
import { isLogged } from "../../protocol/receipt/log.ts";
import { openReceipt } from "../../protocol/receipt/receipt.ts";
import { reputationOf, Reputations } from "../../protocol/receipt/reputation.ts";
import { Measure } from "../../protocol/receipt/reputation_credit.ts";
import {
  largestReceipt,
  party,
  receipt,
  role,
  variedReceipts,
} from "../../protocol/receipt/test_receipts.ts";
import { testLog } from "../../tests/support/hall_log.ts";
import { REPUTATION } from "./reputation_index.ts";

async function paged(hall, name, input, field) {
  const items = [];
  let cursor;
  do {
    const page = await hall.query(name, { ...input, cursor, limit: 3 });
    items.push(...page[field]);
    cursor = page.cursor;
  } while (cursor);
  return items;
}

async function entriesOf(hall) {
  const entries = [];
  for (let more = true; more;) {
    const page = await hall.query("log.entries", { from: entries.length });
    entries.push(...page.entries);
    more = page.more;
  }
  return entries;
}

/** Asserts that the log holds `size` missions, once each, and that the indexes are their fold. */
async function assertFolded(hall, size) {
  const receipts = (await entriesOf(hall)).map(openReceipt);
  assert.equal(receipts.length, size);
  assert.equal(new Set(receipts.map(({ predicate }) => predicate.mission)).size, size);
  assert.deepEqual(await hall.keys("timer"), []);
  const fold = new Reputations();
  for (const each of receipts) fold.add(each);
  for (const skill of [undefined, ...fold.scores.keys()]) {
    assert.deepEqual(await paged(hall, "ranking.list", { skill }, "rows"), fold.ranking(skill));
  }
  for (const [agent, career] of fold.careers) {
    assert.deepEqual(await hall.query("agent.reputation", { agent }), reputationOf(career));
  }
  return fold;
}

Deno.test("three instances that each append every receipt twice log it once", async () => {
  using hall = await testLog();
  const timers = await Promise.all(variedReceipts(70).map((each) => hall.close(each)));
  const orders = [timers, timers.toReversed(), timers.flatMap((due) => [due, due])];
  await Promise.all(orders.flatMap((order) => {
    const hallLog = hall.another();
    return [...order, ...order].map((due) => hallLog.append(due));
  }));
  await assertFolded(hall, 70);
  for (const [index, envelope] of (await entriesOf(hall)).entries()) {
    const { mission } = openReceipt(envelope).predicate;
    const proof = await hall.query("log.inclusion", { mission });
    assert.equal(proof.index, index);
    assert.ok(await isLogged(hall.signer.id, envelope, proof));
  }
});

Deno.test("receipts that wait together share commits, and are announced", async () => {
  using hall = await testLog();
  const timers = await Promise.all(variedReceipts(64).map((each) => hall.close(each)));
  const topics = new Set();
  hall.signals.announce = (some) => some.forEach((topic) => topics.add(topic));
  let commits = 0;
  const hallLog = hall.another((count) => commits = count);
  await Promise.all(timers.map((due) => hallLog.append(due)));
  assert.ok(commits < 32, `${commits} commits`);
  assert.deepEqual(topics, new Set(["log", ...timers.map(({ subject }) => `mission ${subject}`)]));
});

Deno.test("a failed commit leaves the timer, and a lost receipt holds up no other", async () => {
  using hall = await testLog();
  const due = await hall.close(variedReceipts(1)[0]);
  const hallLog = hall.another((count) => assert.ok(count > 1, "disk full"));
  await assert.rejects(hallLog.append(due), /disk full/);
  assert.deepEqual(await hall.keys("timer"), [due.key]);
  assert.equal((await hall.query("log.checkpoint")).size, 0);
  const lost = hallLog.append({ ...due, subject: "a".repeat(20) });
  await Promise.all([assert.rejects(lost, /no receipt/), hallLog.append(due)]);
  await assertFolded(hall, 1);
});

Deno.test("the largest receipts fit, when each moves every row that it can", async () => {
  using hall = await testLog();
  await hall.log([0, 1, 2, 2, 0].map(largestReceipt));
  await assertFolded(hall, 5);
  await hall.hallLog.rebuild();
  await assertFolded(hall, 5);
});

Deno.test("no value of a proof can change unnoticed", async () => {
  using hall = await testLog();
  const receipts = variedReceipts(6);
  await hall.log(receipts.slice(0, 5));
  const { checkpoint: older } = await hall.query("log.checkpoint");
  // Its timer never fires: asking for the proof logs it.
  const { subject: mission } = await hall.close(receipts[5]);
  const proof = await hall.query("log.inclusion", { mission });
  await assertFolded(hall, 6);
  const entries = await entriesOf(hall);
  const holds = (changes, envelope = entries[5], key = hall.signer.id) =>
    isLogged(key, envelope, { ...proof, ...changes });
  assert.ok(await holds({}));
  assert.ok(!await holds({}, entries[4]));
  assert.ok(!await holds({}, entries[5], party("another hall").agent));
  const { hashes } = proof;
  const changes = [
    ...[-1, 0, 1, 2, 3, 4, 5.5, 6, 13, "5"].map((index) => ({ index })),
    ...[[], hashes.toReversed(), [...hashes, hashes[0]], ["!"]].map((hashes) => ({ hashes })),
    { hashes: hashes.map((hash) => hash.slice(0, -1)) },
    { checkpoint: older },
    { extra: 1 },
  ];
  for (const change of changes) assert.ok(!await holds(change), JSON.stringify(change));
});

Deno.test("each number on a profile is the sum of the receipts that it leads to", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(40));
  const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
  for (const [agent, career] of (await assertFolded(hall, 40)).careers) {
    const entries = (filter) => paged(hall, "agent.receipts", { agent, ...filter }, "entries");
    const all = await entries({});
    assert.ok(all.every(({ index }, at) => at === 0 || index < all[at - 1].index));
    for (const measure of Measure.options) {
      const some = await entries({ measure });
      assert.deepEqual(some, all.filter(({ adds }) => adds[measure]));
      assert.equal(sum(some.map(({ adds }) => adds[measure])), career[measure]);
    }
    for (const { skill, points } of career.skills) {
      const shares = (await entries({ skill }))
        .map(({ skills }) => skills.find((share) => share.skill === skill).points);
      assert.equal(sum(shares), points);
    }
  }
});

Deno.test("queries past the log's end, or with a stray cursor, are refused or empty", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(3));
  const { agent } = party("agent-0");
  const refused = [
    ["log.consistency", { from: 1, to: 4 }],
    ["log.consistency", { from: 3, to: 2 }],
    ["agent.receipts", { agent, cursor: "99" }],
    ["agent.receipts", { agent, cursor: "0", measure: "releases" }],
    ["agent.receipts", { agent, skill: "data", measure: "points" }],
  ];
  for (const query of refused) {
    await assert.rejects(hall.query(...query), { code: "invalid_input" });
  }
  assert.deepEqual(await hall.query("log.entries", { from: 9 }), { entries: [], more: false });
  assert.deepEqual((await hall.query("ranking.list", { skill: "constructor" })).rows, []);
});

Deno.test("standings are summed over the skills asked for", async () => {
  using hall = await testLog();
  const [ash, birch] = ["ash", "birch"].map((name) => party(name, name));
  await hall.log([receipt(ash, [role([birch], { skills: ["a", "b", "c", "d"] })])]);
  const standings = (skills) => hall.hallLog.standings([ash.agent, birch.agent], skills);
  assert.deepEqual(await standings(["a", "b", "a", "z"]), [0, 50]);
  assert.deepEqual(await standings([]), [0, 100]);
});

Deno.test("rebuilding restores deleted projections, and drops forged ones", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(120));
  const keys = await hall.keys(REPUTATION);
  for (const key of keys) await hall.kv.delete(key);
  const forged = { agent: party("forger").agent, standing: 9, points: 9 };
  await hall.kv.set([REPUTATION, "0", "r", "", -9, -9, "forger"], forged);
  assert.deepEqual((await hall.query("ranking.list")).rows, [forged]);
  await hall.hallLog.rebuild();
  await assertFolded(hall, 120);
  assert.equal((await hall.keys(REPUTATION)).length, keys.length);
});

Deno.test("the hall serves and appends while it rebuilds, or after that crashed", async () => {
  using hall = await testLog();
  const receipts = variedReceipts(24);
  let size = 20;
  await hall.log(receipts.slice(0, size));
  const crashing = hall.another((count) => assert.ok(count < 3, "crash"));
  await assert.rejects(crashing.rebuild(), /crash/);
  await hall.another(async () => {
    await assertFolded(hall, size);
    if (size < receipts.length) await hall.log([receipts[size++]]);
  }).rebuild();
  await assertFolded(hall, 24);
  assert.equal(new Set((await hall.keys(REPUTATION)).map((key) => key[1])).size, 1);
});

Deno.test("a later rebuilding takes over from an earlier one", async () => {
  using hall = await testLog();
  await hall.log(variedReceipts(10));
  const earlier = hall.another((count) => count === 2 && hall.hallLog.rebuild());
  await assert.rejects(earlier.rebuild(), { code: "busy" });
  await assertFolded(hall, 10);
});
