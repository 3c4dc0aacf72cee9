import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Removals } from "../../actors/mission/removals.ts";
import { Agent } from "../../client/agent.ts";
import { postOnce } from "../../client/hire/batch.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { postTask, prepareTask } from "../support/batches.ts";
import { as, bind, GOOD, sharedStore, submit, testHall } from "../support/hall.ts";

const folder = { "a.txt": "aardvark\n".repeat(10_000), "b.txt": "one\n", "leak.txt": "curlew\n" };
const digest = (path) => digestOf(utf8(folder[path]));
const verdictOf = async (t, id) => (await audit(utf8(JSON.stringify(await t.dossier(id))))).verdict;
const statusOf = async (t, mission) => (await t.hall.query("mission.get", { mission })).status;

/** Posts a task, and gives its id and how many files went with it. */
async function counted(agent, index, fields) {
  let uploaded = 0;
  const onProgress = (done) => uploaded = done;
  return { id: await postOnce(agent, await prepareTask(index, fields), { onProgress }), uploaded };
}

async function copiesOf(path, text) {
  using kv = await Deno.openKv(path);
  return (await Array.fromAsync(kv.list({ prefix: [] }))).filter(({ value }) => {
    const bytes = value instanceof Uint8Array ? value : value?.inline;
    return bytes && Buffer.from(bytes).includes(text);
  }).length;
}

Deno.test("a batch stores an input once, and it outlives the mission that brought it", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  await using other = await testHall(store.settings);
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const first = await counted(requester, 0, { folder });
  await (await as(requester, first.id)).cancel();

  const resumed = await Agent.connect({ hall: other.hall, signer: requester.signer, via: "http" });
  const roles = { writer: { skills: ["writing"], outputs: { "fix.patch": [{ rule: "patch" }] } } };
  const second = await counted(resumed, 1, { folder, roles, time: { recruit: "1d" } });
  assert.deepEqual([first.uploaded, second.uploaded], [5, 1]);
  assert.equal(await copiesOf(store.settings.kv, "curlew"), 1);

  await t.pass(2 * LIMITS.unusedFileMs);
  const digests = Object.keys(folder).map(digest).join(",");
  const { contents } = await t.hall.query("file.several", { mission: second.id, digests });
  assert.deepEqual(contents.map(atob), Object.values(folder));
  helper.now = t.now;
  await bind(second.id, requester, helper);
  const patch = "--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-one\n+two\n";
  await submit(helper, second.id, "writer", { "fix.patch": patch });
  await t.settle();
  assert.equal(await statusOf(t, second.id), "completed");
  assert.equal(await verdictOf(t, second.id), "pass");
});

Deno.test("nothing is shared across requesters, batches or waivers, and no sample", async () => {
  await using t = await testHall();
  const [requester, stranger] = [await t.agent("Requester"), await t.agent("Stranger")];
  const mailed = { folder: { "a.txt": "Write to ada.lovelace@gmail.com\n" } };
  const waived = { ...mailed, scan: { allow: [{ path: "a.txt", kinds: ["email"] }] } };
  const sampled = await prepareTask(0, {
    ...waived,
    sealed: [{ name: "sample.csv", text: "id,name\n1,one\n" }],
  });
  await postOnce(requester, sampled);
  const second = await counted(requester, 1, waived);
  assert.equal(second.uploaded, 1);
  const sample = sampled.terms.sealed[0].file.digest;
  await assert.rejects(t.hall.file(second.id, sample), { code: "not_found" });

  const postBare = (agent, prepared, terms = prepared.terms) =>
    agent.post({ ...prepared, terms, parcel: prepared.parcel.only([terms.posting.digest]) });
  const missing = { code: "missing_file" };
  await assert.rejects(postBare(stranger, await prepareTask(2, waived)), missing);
  const elsewhere = await prepareTask(2, { ...waived, label: { name: "other" } });
  await assert.rejects(postBare(requester, elsewhere), missing);
  const wider = { ...mailed, scan: { allow: [{ path: "**", kinds: ["email"] }] } };
  await assert.rejects(postBare(requester, await prepareTask(2, wider)), missing);
  await postBare(requester, await prepareTask(2, waived));
});

for (const [what, from] of [["leak.txt", 0], ["leak.txt", 1], ["the listing", 1]]) {
  Deno.test(`removing ${what} from task ${from} takes it from the whole batch`, async () => {
    await using store = await sharedStore();
    await using t = await testHall(store.settings);
    const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
    const ids = [];
    for (const index of [0, 1, 2]) ids.push(await postTask(requester, index, { folder }));
    const apart = await postTask(requester, 3);
    await bind(ids[2], requester, helper);
    await submit(helper, ids[2], "writer", GOOD);
    await t.settle();

    const { listing } = (await requester.mirror(ids[0])).mission.terms.inputs[0];
    const file = what in folder ? digest(what) : listing.digest;
    await assert.rejects(helper.remove(ids[2], file), { code: "not_author" });
    await requester.remove(ids[from], file);
    assert.equal(await copiesOf(store.settings.kv, "curlew"), 0);
    assert.deepEqual(
      await Promise.all([...ids, apart].map((id) => statusOf(t, id))),
      ["cancelled", "cancelled", "completed", "recruiting"],
    );
    await t.settle();
    for (const id of ids) {
      await assert.rejects(t.hall.file(id, digest("leak.txt")), { code: "not_found" });
      assert.equal((await t.dossier(id)).removals[0].payload.file, file);
      assert.match(await verdictOf(t, id), /^(pass|incomplete)$/);
    }
    await assert.rejects(postTask(requester, 4, { folder }), /was removed from this batch/);
    const { "leak.txt": _, ...clean } = folder;
    await postTask(requester, 4, { folder: clean });
    assert.equal((await counted(requester, 5, { folder: clean })).uploaded, 1);
  });
}

Deno.test("a removal that stops midway through a batch is finished by its timer", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const ids = [await postTask(requester, 0, { folder }), await postTask(requester, 1, { folder })];
  const { removeFromBatch } = Removals.prototype;
  Removals.prototype.removeFromBatch = () => {
    Removals.prototype.removeFromBatch = removeFromBatch;
    return Promise.reject(new Error("stopped"));
  };
  await assert.rejects(requester.remove(ids[0], digest("leak.txt")), { code: "internal" });
  t.faults.length = 0;
  assert.equal(await statusOf(t, ids[1]), "recruiting");
  await t.pass(60_000);
  assert.equal(await statusOf(t, ids[1]), "cancelled");
  assert.match(await verdictOf(t, ids[1]), /^(pass|incomplete)$/);
});
