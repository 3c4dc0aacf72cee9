import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { readBatch } from "../../client/hire/batch.ts";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { postTask, prepareTask } from "../support/batches.ts";
import { until } from "../support/cli.ts";
import { as, bind, sharedStore, testHall } from "../support/hall.ts";

async function contest(requester, entries, index = 0, round = 1) {
  const ids = [];
  for (let entry = 1; entry <= entries; entry++) {
    ids.push(await postTask(requester, index, { label: { entry, round } }));
  }
  return ids;
}

const offered = async ({ hall, id }) =>
  (await hall.query("agent.wait", { agent: id, timeoutMs: 0 })).offers
    .map(({ mission }) => mission).sort();
const apply = async (agent, id) => await (await as(agent, id)).apply();

Deno.test("a helper that has or had an entry is offered no other, and gets none", async () => {
  await using t = await testHall();
  const requester = await t.agent("Requester");
  const [one, two] = [await t.agent("One", ["writing"]), await t.agent("Two", ["writing"])];
  const [a, b] = await contest(requester, 2);

  await apply(one, a);
  assert.deepEqual([await offered(one), await offered(two)], [[], [b]]);
  await assert.rejects(apply(one, b), { code: "not_eligible" });
  await assert.rejects(apply(two, a), { code: "wrong_state" });
  await (await as(one, a)).withdraw();
  assert.deepEqual(await offered(one), [b]);

  const pact = await bind(a, requester, two);
  await bind(b, requester, one);
  await (await as(two, a)).release("writer");
  await (await as(one, b)).release("writer");
  await t.instance.rebuild();
  assert.deepEqual([await offered(one), await offered(two)], [[], []]);
  const { pact: { digest } } = await t.hall.query("mission.get", { mission: b });
  await assert.rejects((await as(two, b)).claim("writer", digest), /one entry of a contest/);
  await (await as(await t.agent("Three", ["writing"]), a)).claim("writer", pact);

  const others = [...await contest(requester, 1, 0, 2), ...await contest(requester, 1, 1)];
  assert.deepEqual(await offered(one), others.sort());
  await assert.rejects(
    prepareTask(0, { label: { entry: 1 }, select: "best" }),
    ({ problems }) => problems[0].where === "select",
  );
});

Deno.test("applications to every entry at once, at two instances, end in one draft", async () => {
  await using store = await sharedStore();
  await using t = await testHall(store.settings);
  await using other = await testHall(store.settings);
  const helper = await t.agent("Helper", ["writing"]);
  const twin = await Agent.connect({ hall: other.hall, signer: helper.signer, via: "http" });
  const ids = await contest(await t.agent("Requester"), 6);
  const moves = await Promise.all(ids.map((id, index) => as(index % 2 ? twin : helper, id)));
  const codes = moves.map((each) => each.apply().then(() => "ok", ({ code }) => code));
  assert.deepEqual((await Promise.all(codes)).sort(), [...Array(5).fill("not_eligible"), "ok"]);
});

Deno.test("three work loops share out the entries of two contests", async () => {
  await using t = await testHall({ live: true });
  const requester = await t.agent("Requester");
  for (const index of [0, 1]) await contest(requester, 3, index);
  const helpers = await Promise.all(["A", "B", "C"].map((name) => t.agent(name, ["writing"])));
  const stop = new AbortController();
  const perform = () => Promise.resolve({ outputs: new Map([["note.md", utf8("hello")]]) });
  const loops = helpers.map((helper) =>
    new WorkLoop(helper, { from: "anyone", rolesAtOnce: 1, rolesADay: 10, perform }).run(
      stop.signal,
    )
  );
  const tasks = await until(async () => {
    const { tasks } = await readBatch(requester, "chores");
    return tasks.every(({ outcome }) => outcome) && tasks;
  }).finally(() => stop.abort());
  await Promise.all(loops);
  for (const { missions } of tasks) {
    assert.deepEqual(
      missions.map(({ status, holder }) => `${status} ${holder}`).sort(),
      helpers.map(({ id }) => `completed ${id}`).sort(),
    );
  }
});
