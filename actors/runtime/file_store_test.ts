import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { LIMITS } from "../../protocol/limits.ts";
import { endsAt, linkWrite } from "./chains.ts";
import { FileStore } from "./file_store.ts";
import { testKv } from "./test_kv.ts";

const ID = "m".repeat(20);
const file = (name, size) => ({
  digest: `sha256:${String(name).padStart(64, "0")}`,
  bytes: new Uint8Array(randomBytes(size)),
  marks: [],
});
const small = file("small", 10);
/** Too large for one commit. */
const large = file("large", 1_500_000);

const fileStoreOf = (db, before) => new FileStore(db.instance(before), ID);
const put = (fileStore, files, at = 0, by = "ann") =>
  fileStore.put({ files, by, at, admit: () => {} }, []);
const sweep = (fileStore, before, ...used) =>
  fileStore.sweep(
    before,
    () => ({ digests: new Set(used.map(({ digest }) => digest)), check: endsAt(ID, 0) }),
  );

async function holds(fileStore, { digest, bytes }) {
  const { records: [record] } = await fileStore.inspect([digest]);
  if (record) assert.deepEqual(await fileStore.read(digest), bytes);
  return record !== undefined;
}

const LOADS = {
  "the largest file": () => [file(0, LIMITS.uploadBytes)],
  "the most files": () => Array.from({ length: LIMITS.uploadFiles }, (_, n) => file(n, n * 40)),
  "the most tiny files": () => Array.from({ length: LIMITS.uploadFiles }, (_, n) => file(n, 1)),
};

for (const [name, make] of Object.entries(LOADS)) {
  Deno.test(`one put takes ${name}, a second is free, and a sweep leaves nothing`, async () => {
    using db = await testKv();
    const [fileStore, files] = [fileStoreOf(db), make()];
    const usage = {
      files: files.length,
      bytes: files.reduce((sum, { bytes }) => sum + bytes.length, 0),
    };
    assert.deepEqual([await put(fileStore, files), await put(fileStore, files)], [usage, usage]);
    for (const each of files) assert.ok(await holds(fileStore, each));
    await sweep(fileStore, 0);
    assert.deepEqual(await db.keys(), []);
  });
}

Deno.test("a file is charged once, to its first uploader, and refunded to it", async () => {
  using db = await testKv();
  const fileStore = fileStoreOf(db);
  assert.deepEqual(await put(fileStore, [small, small]), { bytes: 10, files: 1 });
  assert.deepEqual(await put(fileStore, [small], 0, "bob"), { bytes: 0, files: 0 });
  await sweep(fileStore, 0);
  assert.deepEqual(await db.keys(), []);
});

Deno.test("two instances cannot pass a quota between them", async () => {
  using db = await testKv();
  const oneFile = ({ ann }) => assert.ok(ann.files <= 1);
  const results = await Promise.allSettled(
    [1, 2].map((n) =>
      fileStoreOf(db).put({ files: [file(n, 5)], by: "ann", at: 0, admit: oneFile }, [])
    ),
  );
  assert.deepEqual(results.map(({ status }) => status).sort(), ["fulfilled", "rejected"]);
  assert.equal((await db.keys("file")).length, 1);
});

Deno.test("a sweep spares what is in use, recent, or came with its command", async () => {
  using db = await testKv();
  const fileStore = fileStoreOf(db);
  const [used, recent, note] = [file(1, 1), file(2, 2), file(3, 4)];
  await put(fileStore, [used, small]);
  await put(fileStore, [recent], 9);
  await db.instance().commit({ writes: fileStore.writes(note) });
  await sweep(fileStore, 5, used);
  assert.deepEqual(
    await Promise.all([used, recent, note, small].map((each) => holds(fileStore, each))),
    [true, true, true, false],
  );
  assert.deepEqual(await put(fileStore, []), { bytes: 3, files: 2 });
});

Deno.test("a use fails if a sweep came first", async () => {
  using db = await testKv();
  const fileStore = fileStoreOf(db);
  await put(fileStore, [small]);
  const { check } = await fileStore.inspect([small.digest]);
  await sweep(fileStoreOf(db), 0);
  assert.equal(
    await db.instance().commit({ checks: [check], writes: [linkWrite(ID, 0, small.bytes)] }),
    false,
  );
});

Deno.test("a sweep starts again if a use or an upload came first", async () => {
  using db = await testKv();
  const fileStore = fileStoreOf(db);
  await put(fileStore, [small, large]);
  let length = 0;
  const sweeper = fileStoreOf(db, async (count) => {
    if (count === 1) await db.instance().commit({ writes: [linkWrite(ID, length++, small.bytes)] });
    if (count === 2) await put(fileStore, [large], 9);
  });
  await sweeper.sweep(
    5,
    () => ({ digests: new Set(length ? [small.digest] : []), check: endsAt(ID, length) }),
  );
  assert.deepEqual([await holds(fileStore, small), await holds(fileStore, large)], [true, true]);
});

Deno.test("whenever a sweep cuts into an upload, the file is whole or the upload fails", async () => {
  const other = file("other", 600_000);
  const outcomes = new Set();
  for (const [earlier, sweepBefore] of [[[], 9], [[large], 5]]) {
    for (let step = 1; step <= 6; step++) {
      using db = await testKv();
      const fileStore = fileStoreOf(db);
      await put(fileStore, earlier);
      const racer = fileStoreOf(db, (count) => count === step && sweep(fileStore, sweepBefore));
      const stored = await put(racer, [other, large], 9).then(() => true, (error) => {
        assert.equal(error.code, "busy");
        return false;
      });
      outcomes.add(stored);
      assert.equal(await holds(fileStore, large), stored);
      await sweep(fileStore, 9);
      assert.deepEqual(await db.keys(), []);
    }
  }
  assert.equal(outcomes.size, 2);
});

Deno.test("after a crash between claim and content, a file is swept or finished", async () => {
  for (const finish of [false, true]) {
    using db = await testKv();
    const crashing = fileStoreOf(db, (count) => count === 3 && Promise.reject(new Error("crash")));
    await assert.rejects(put(crashing, [large]), /crash/);
    const fileStore = fileStoreOf(db);
    assert.equal(await fileStore.read(large.digest), undefined);
    if (finish) {
      assert.deepEqual(await put(fileStore, [large]), { bytes: large.bytes.length, files: 1 });
    }
    assert.equal(await holds(fileStore, large), finish);
    await sweep(fileStore, 0);
    assert.deepEqual(await db.keys(), []);
  }
});
