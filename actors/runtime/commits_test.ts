import assert from "node:assert/strict";
import { testKv } from "./test_kv.ts";

const list = (length, make) => Array.from({ length }, (_, index) => make(index));
const create = (name, value = 1) => ({
  checks: [{ key: ["k", name], versionstamp: null }],
  writes: [{ key: ["k", name], value }],
});
const all = (store, transactions) => Promise.all(transactions.map((each) => store.commit(each)));

Deno.test("many transactions share few atomic operations", async () => {
  using db = await testKv();
  let operations = 0;
  const store = db.instance((count) => operations = count);
  assert.deepEqual(await all(store, list(300, (n) => create(n))), list(300, () => true));
  assert.equal((await db.keys("k")).length, 300);
  // The first goes alone and three batches start early. The rest go in as few as KV allows.
  assert.equal(operations, 7);
});

const SHAPES = {
  "large values": (n) => [{ key: ["k", n], value: new Uint8Array(65_536) }],
  "chunks": (n) => [{ key: ["k", n], value: new Uint8Array(64_000) }],
  "wide text": (n) => [{ key: ["k", n], value: "€".repeat(20_000) }],
  "wide field names": (n) => [{ key: ["k", n], value: { ["€".repeat(20_000)]: 1 } }],
  "many writes": (n) => list(90, (part) => ({ key: ["k", n, part], value: true })),
  "long keys": (n) => [{ key: ["k", n, "x".repeat(2000)], value: true }],
  "wide keys": (n) => [{ key: ["k", n, "語".repeat(600)], value: true }],
  "byte keys": (n) => [{ key: ["k", n, new Uint8Array(1000)], value: true }],
};
const makers = Object.values(SHAPES);
SHAPES["a mix of them"] = (n) => makers[n % makers.length](n);

for (const [name, make] of Object.entries(SHAPES)) {
  Deno.test(`a batch stays within KV's limits with ${name}`, async () => {
    using db = await testKv();
    const transactions = list(60, (n) => ({ writes: make(n) }));
    await all(db.instance(), transactions);
    assert.equal((await db.keys("k")).length, transactions.flatMap(({ writes }) => writes).length);
  });
}

Deno.test("the guilty fail and the innocent commit", async () => {
  using db = await testKv();
  for (const n of [3, 7]) await db.kv.set(["k", n], "taken");
  assert.deepEqual(
    await all(db.instance(), list(10, (n) => create(n))),
    list(10, (n) => n !== 3 && n !== 7),
  );
  assert.equal((await db.kv.get(["k", 3])).value, "taken");
});

Deno.test("of two that check one key, the first wins", async () => {
  using db = await testKv();
  const results = await all(db.instance(), [
    create("lead"),
    create("x", "first"),
    create("x", "second"),
  ]);
  assert.deepEqual(results, [true, true, false]);
  assert.equal((await db.kv.get(["k", "x"])).value, "first");
});

Deno.test("a transaction that KV cannot take fails alone", async () => {
  using db = await testKv();
  const store = db.instance();
  const bad = [create("big", new Uint8Array(65_537)), create("x".repeat(3000))];
  const results = await Promise.allSettled(
    [create(0), create(1), ...bad, create(2)].map((each) => store.commit(each)),
  );
  assert.deepEqual(results.map(({ value }) => value), [true, true, undefined, undefined, true]);
});

Deno.test("a locked file is tried again, and any other failure is passed on", async () => {
  using db = await testKv();
  const store = db.instance((count) => {
    if (count < 3) throw new Error(count === 1 ? "database is locked" : "disk full");
  });
  await assert.rejects(store.commit(create(0)), /disk full/);
  assert.equal(await store.commit(create(0)), true);
});
