import assert from "node:assert/strict";
import { auditLog } from "../../client/log_audit.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { filler } from "../faults/traffic.ts";
import { postTask } from "../support/batches.ts";
import { cliWorld, until } from "../support/cli.ts";
import { folderOf } from "../support/golden.ts";
import {
  as,
  bind,
  enterAgent,
  GOOD,
  NOTE_MISSION,
  post,
  sharedStore,
  submit,
  testHall,
} from "../support/hall.ts";

const HOUR_MS = 3_600_000;
const verdictOf = async (t, id) => (await audit(utf8(JSON.stringify(await t.dossier(id))))).verdict;
const postWith = (agent, text) =>
  post(agent, { ...NOTE_MISSION, inputs: ["src"] }, folderOf({ "a.txt": text }));

/** Moves the clock, and then lets a second pass agree with the first. */
async function later(t, ms) {
  await t.pass(ms);
  await t.pass(HOUR_MS / 4);
}

async function agentOf(t, ...profile) {
  return Object.assign(await t.agent(...profile), { now: t.now });
}

async function chunksIn(path) {
  using kv = await Deno.openKv(path);
  return await Array.fromAsync(kv.list({ prefix: ["chunk", "file"] }), ({ value }) => value);
}

Deno.test("fresh keys cannot fill a store past its limit, through any instance", async () => {
  await using store = await sharedStore();
  const told = [];
  const settings = { ...store.settings, storeMiB: 4, report: (error) => told.push(error.message) };
  await using t = await testHall({ ...settings, keepFilesMs: HOUR_MS });
  const [requester, helper] = [await agentOf(t, "Requester"), await agentOf(t, "H", ["writing"])];
  const open = await post(requester, NOTE_MISSION);
  await bind(open, requester, helper);
  {
    await using other = await testHall(settings);
    for (const n of [1, 2, 3]) {
      await postWith(await other.agent(`Fresh ${n}`), filler(n, 1_100_000));
    }
  }
  await t.pass(5000);
  const large = filler("large", 1_000_000);
  const tooNear = { code: "limit_reached", message: /too near its limit of 4 MiB/ };
  await assert.rejects(postWith(requester, large), tooNear);
  assert.match(told[0], /--store-mib and --keep-files/);

  // The last tenth is for the missions that are open.
  const reached = { code: "busy", message: /reached its limit of 4 MiB/ };
  await assert.rejects(submit(helper, open, "writer", { "note.md": large }), reached);
  await submit(helper, open, "writer", { "note.md": filler("fits", 600_000) });
  await t.pass(5000);
  assert.equal(await verdictOf(t, open), "pass");
  await assert.rejects(t.agent("Newcomer"), tooNear);
  await assert.rejects(post(requester, NOTE_MISSION), tooNear);
  await helper.enter("Helper", ["writing"]);

  await t.pass(48 * HOUR_MS);
  await later(t, 2 * HOUR_MS);
  await postWith(requester, large);
});

Deno.test("uploads that arrive together do not share the same room", async () => {
  await using store = await sharedStore();
  await using t = await testHall({ ...store.settings, storeMiB: 4, report() {} });
  const patient = new HttpHall(t.url, { patienceMs: 60_000 });
  const agents = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => enterAgent(patient, `Key ${n}`)));
  const posts = agents.map((agent, n) => postWith(agent, filler(n, 1_000_000)));
  const refusals = (await Promise.allSettled(posts)).flatMap(({ reason }) => reason?.code ?? []);
  assert.deepEqual(refusals, ["limit_reached", "limit_reached", "limit_reached"]);
  const stored = (await chunksIn(store.settings.kv)).reduce((sum, { length }) => sum + length, 0);
  assert.ok(stored > 2_900_000 && stored < 3_100_000, String(stored));
});

Deno.test("a closed mission's files go in time, and its receipt and the log stay", async () => {
  await using store = await sharedStore();
  await using t = await testHall({ ...store.settings, keepFilesMs: 10 * HOUR_MS });
  const [requester, helper] = [await agentOf(t, "Requester"), await agentOf(t, "H", ["writing"])];
  const input = filler("input", 100_000);
  const mission = await postWith(requester, input);
  await bind(mission, requester, helper);
  await (await as(helper, mission)).say("On it.");
  await submit(helper, mission, "writer", GOOD);
  const record = () =>
    Promise.all([t.hall.query("mission.receipt", { mission }), t.hall.query("ranking.list", {})]);
  await later(t, 0);
  const before = await record();

  await later(t, 9 * HOUR_MS);
  await t.pass(8760 * HOUR_MS);
  await t.pass(-8760 * HOUR_MS);
  assert.equal(await verdictOf(t, mission), "pass", "a clock that was briefly ahead took nothing");

  await later(t, HOUR_MS);
  assert.equal((await chunksIn(store.settings.kv)).length, 0);
  await assert.rejects(t.hall.file(mission, digestOf(utf8(input))), { code: "not_found" });
  const { files, removals } = await t.dossier(mission);
  assert.deepEqual([Object.keys(files).length, removals.length], [1, 3]);
  assert.equal(await verdictOf(t, mission), "incomplete");
  assert.deepEqual(await record(), before);
  const memory = { lastCheckpoint() {}, keepCheckpoint() {} };
  assert.equal((await auditLog(t.hall, t.instance.key, memory)).verdict, "pass");
});

Deno.test("a batch's shared input stays until the last mission that reads it has expired", async () => {
  await using store = await sharedStore();
  await using t = await testHall({ ...store.settings, keepFilesMs: HOUR_MS });
  const requester = await agentOf(t, "Requester");
  const text = filler("shared", 100_000);
  const task = (index) =>
    postTask(requester, index, { folder: { "a.txt": text }, time: { recruit: "1d" } });
  const cancel = async (id) => (await as(requester, id)).cancel();
  const read = async (id) => (await t.hall.file(id, digestOf(utf8(text)))).length;
  const [source, early, late] = [await task(0), await task(1), await task(2)];
  await cancel(source);
  await cancel(early);
  await later(t, 2 * HOUR_MS);
  await assert.rejects(read(early), { code: "not_found" });
  assert.deepEqual([await read(source), await read(late)], [text.length, text.length]);

  const newer = await task(3);
  assert.equal(
    (await chunksIn(store.settings.kv)).length,
    4,
    "a later task brings a copy of its own",
  );
  await cancel(late);
  await later(t, 2 * HOUR_MS);
  assert.equal((await chunksIn(store.settings.kv)).length, 2);
  assert.equal(await read(newer), text.length);
  for (const id of [source, early, late]) {
    assert.equal((await t.dossier(id)).removals.length, 1);
    assert.notEqual(await verdictOf(t, id), "fail");
  }
});

Deno.test("compact gives a full hall's space back to the disk", async () => {
  await using world = await cliWorld();
  const env = { GUILDHALL_STORE_MIB: "4" };
  const { hall, data, process } = await world.hall({ env });
  const requester = await enterAgent(hall, "Requester");
  const mission = await postWith(requester, filler(1, 3_000_000));
  await assert.rejects(postWith(requester, filler(2, 1_000_000)), { code: "limit_reached" });
  await (await as(requester, mission)).cancel();
  await until(async () => (await hall.query("log.checkpoint", {})).size === 1);
  await process.stop();

  const { expired, file } = await world.user("operator")
    .ok("compact", "--data", data, "--keep-files", "0s");
  assert.ok(expired === 1 && file.before > 3_000_000 && file.after < 200_000, JSON.stringify(file));
  const again = await world.hall({ env });
  await postWith(await enterAgent(again.hall, "Next"), filler(2, 3_000_000));
});
