import assert from "node:assert/strict";
import { withTimeout } from "./remote_kv.ts";
import { Store } from "./store.ts";
import { testKv } from "./test_kv.ts";

Deno.test("once a store has gone silent, calls fail at once, and one read looks for its return", async () => {
  using db = await testKv();
  await db.kv.set(["n"], 1);
  let [isAway, reads] = [true, 0];
  const get = (key) => (reads++, isAway ? new Promise(() => {}) : Promise.resolve({ key }));
  const { list, atomic } = db.kv;
  const store = new Store(
    withTimeout({ get, list: list.bind(db.kv), atomic: atomic.bind(db.kv) }, 500),
  );
  const refusal = { code: "busy", message: "The hall cannot reach its store." };
  await assert.rejects(store.get(["n"]), refusal);
  await assert.rejects(store.commit({ writes: [{ key: ["n"], value: 2 }] }), refusal);
  await assert.rejects(store.page({ prefix: [] }, { limit: 1 }), refusal);
  for (let n = 0; n < 20; n++) await assert.rejects(store.get(["n"]), refusal);
  assert.deepEqual([reads, (await db.kv.get(["n"])).value], [2, 1]);

  isAway = false;
  while (!await store.get(["n"]).catch(() => {})) await new Promise((go) => setTimeout(go, 20));
});

Deno.test("a shared commit holds no more checks than a denokv server takes", async () => {
  using db = await testKv();
  const counts = [];
  function atomic() {
    const operation = db.kv.atomic();
    const check = operation.check.bind(operation);
    operation.check = (...checks) => (counts.push(checks.length), check(...checks));
    return operation;
  }
  const store = new Store(withTimeout({ atomic }, 60_000));
  const committed = await Promise.all(
    Array.from({ length: 30 }, (_, n) =>
      store.commit({
        checks: [{ key: [n], versionstamp: null }],
        writes: [{ key: [n], value: n }],
      })),
  );
  assert.ok(committed.every(Boolean));
  assert.equal(Math.max(...counts), 10);
});
