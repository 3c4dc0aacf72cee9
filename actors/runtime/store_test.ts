import assert from "node:assert/strict";
import { endsAt, linksFrom, linkWrite } from "./chains.ts";
import { changes } from "./projection.ts";
import { unchanged } from "./store.ts";
import { testKv } from "./test_kv.ts";

function increment(store) {
  return store.transact(async () => {
    const entry = await store.get(["n"]);
    return { checks: [unchanged(entry)], writes: [{ key: ["n"], value: entry.value + 1 }] };
  });
}

Deno.test("transactions from two instances lose no update", async () => {
  using db = await testKv();
  const stores = [db.instance(), db.instance()];
  await Promise.all(Array.from({ length: 20 }, (_, n) => increment(stores[n % 2])));
  assert.equal((await db.kv.get(["n"])).value, 20);
});

Deno.test("a transaction that always loses ends as busy", async () => {
  using db = await testKv();
  await assert.rejects(increment(db.instance(() => db.kv.set(["n"], 0))), { code: "busy" });
});

Deno.test("a chain reads back in order across pages, and its next slot is its lock", async () => {
  using db = await testKv();
  const store = db.instance();
  const links = Array.from({ length: 401 }, (_, seq) => Uint8Array.of(seq >> 8, seq));
  await store.commit({ writes: links.map((bytes, seq) => linkWrite("m", seq, bytes)) });
  for (const from of [0, 7, 400, 401]) {
    assert.deepEqual(await Array.fromAsync(linksFrom(store, "m", from)), links.slice(from));
  }
  const extend = (seq) =>
    store.commit({ checks: [endsAt("m", seq)], writes: [linkWrite("m", seq, links[0])] });
  assert.deepEqual([await extend(400), await extend(401)], [false, true]);
});

Deno.test("more writes than one commit holds are all made, and a clearing takes only its own", async () => {
  using db = await testKv();
  const store = db.instance();
  const keys = [["m", 1], ...Array.from({ length: 1500 }, (_, n) => ["n", n])];
  await store.writeAll(keys.map((key) => ({ key, value: true })));
  assert.deepEqual(await db.keys(), keys);
  await store.clear(["n"], ([, n]) => n !== 700);
  assert.deepEqual(await db.keys(), [["m", 1], ["n", 700]]);
});

Deno.test("a projection is written only where it changed", () => {
  const entry = (name, value) => ({ key: [name], value });
  assert.deepEqual(
    changes([entry("same", [1]), entry("new", 1), entry("gone", 1)], [
      entry("same", [1]),
      entry("new", 2),
    ]),
    [entry("new", 2), { key: ["gone"] }],
  );
});
