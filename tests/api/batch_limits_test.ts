import assert from "node:assert/strict";
import { Store } from "../../actors/runtime/store.ts";
import { Agent } from "../../client/agent.ts";
import { postOnce, readBatch } from "../../client/hire/batch.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { postTask, prepareTask } from "../support/batches.ts";
import { as, sharedStore, testHall } from "../support/hall.ts";

/** Lowers some of the hall's limits, until the result is disposed of. */
function lowered(limits) {
  const before = { ...LIMITS };
  Object.assign(LIMITS, limits);
  return { [Symbol.dispose]: () => void Object.assign(LIMITS, before) };
}

Deno.test("a batch and the list of batches are read in pages, alike after a rebuild", async () => {
  using _ = lowered({ pageBatchMissions: 2 });
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  const [requester, other] = [await t.agent("Requester"), await t.agent("Other")];
  const ids = [];
  for (const index of [0, 1, 2, 3, 4]) ids.push(await postTask(requester, index));
  for (const name of ["a", "chores.2"]) await postTask(requester, 0, { label: { name } });
  await postTask(other, 5);
  await (await as(requester, ids[1])).cancel();

  const agent = requester.id;
  const read = async () => {
    const first = await t.hall.query("batch.list", { agent, limit: 2 });
    const rest = await t.hall.query("batch.list", { agent, limit: 2, cursor: first.cursor });
    return {
      pages: [first.names, rest.names, rest.cursor],
      ...await readBatch(requester, "chores"),
    };
  };
  const before = await read();
  assert.deepEqual(before.pages, [["a", "chores"], ["chores.2"], undefined]);
  assert.equal((await t.hall.query("batch.get", { agent, name: "chores" })).missions.length, 2);
  assert.deepEqual(
    before.tasks.map(({ missions, outcome }) => [...missions.map((one) => one.mission), outcome]),
    ids.map((id, index) => [id, index === 1 ? "cancelled" : undefined]),
  );
  using kv = await Deno.openKv(store.settings.kv);
  await new Store(kv).clear(["batch"]);
  assert.deepEqual((await read()).tasks, []);
  await t.instance.rebuild();
  assert.deepEqual(await read(), before);
});

Deno.test("the hall limits a batch's tasks, even posted at once, and its missions", async () => {
  using _ = lowered({ batchTasks: 2, batchMissions: 3 });
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const post = (label) => postTask(requester, 0, { label }).then(() => "ok", ({ code }) => code);
  assert.equal(await post({ task: "a" }), "ok");
  const raced = await Promise.all([post({ task: "b" }), post({ task: "c" })]);
  assert.deepEqual(raced.sort(), ["limit_reached", "ok"]);
  assert.equal(await post({ task: "a", round: 2 }), "ok");
  assert.equal(await post({ task: "a", round: 2 }), "ok");
  assert.equal(await post({ task: "a", round: 3 }), "limit_reached");
});

Deno.test("a post waits out each quota, however little it allows at once, and can be stopped", async () => {
  await using t = await testHall({ quotas: { "post.guest": 1, "uploadMiB.guest": 1 / 8 } });
  const { signer } = await t.agent("Requester");
  // The hall's clock is moved on in place of each wait.
  const hall = Object.create(t.hall, {
    query: { value: (...given) => t.hall.query(...given) },
    send: {
      value: (...given) =>
        t.hall.send(...given).catch((error) => {
          t.clock.now += error.retryAfterMs ?? 0;
          throw new GuildError(error.code, error.message, { ...error, retryAfterMs: 0 });
        }),
    },
  });
  const requester = await Agent.connect({ hall, signer, via: "http" });
  requester.now = t.now;
  using _ = lowered({ uploadFiles: 1 });
  const folder = { "a.txt": "a\n", "b.txt": "b\n" };
  const waits = [];
  const onWait = ({ where }) => waits.push(where);
  await postOnce(requester, await prepareTask(0, { folder }), { onWait });
  assert.deepEqual(new Set(waits), new Set(["uploadMiB.guest"]));
  await postOnce(requester, await prepareTask(1, { folder }), { onWait });
  assert.equal(waits.at(-1), "post.guest");

  const stop = new AbortController();
  const options = { signal: stop.signal, onWait: () => stop.abort(new Error("stopped")) };
  await assert.rejects(postOnce(requester, await prepareTask(2), options), /stopped/);
  assert.equal((await readBatch(requester, "chores")).tasks.length, 2);
});
