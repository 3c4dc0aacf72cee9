import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { blobDeletes, blobWrites, readBlob } from "./blobs.ts";
import { testKv } from "./test_kv.ts";

Deno.test("a blob of each boundary size reads back, and deletes without a trace", async () => {
  using db = await testKv();
  const store = db.instance();
  const pool = new Uint8Array(randomBytes(200_000));
  for (const size of [0, 1, 8192, 8193, 64_000, 64_001, 128_000]) {
    const bytes = pool.subarray(5, 5 + size);
    await store.commit({ writes: blobWrites(["b"], bytes) });
    assert.deepEqual(await readBlob(store, ["b"]), bytes);
    await store.commit({ writes: blobDeletes(["b"], { size }) });
    assert.deepEqual(await db.keys(), []);
  }
});

Deno.test("a blob that has lost a chunk is absent, never short", async () => {
  using db = await testKv();
  const store = db.instance();
  await store.commit({ writes: blobWrites(["b"], new Uint8Array(100_000)).slice(1) });
  assert.equal(await readBlob(store, ["b"]), undefined);
});
