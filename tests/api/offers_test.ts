import assert from "node:assert/strict";
import { WorkLoop } from "../../client/work/work_loop.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { sign } from "../../protocol/trust/signing.ts";
import { until } from "../support/cli.ts";
import { NOTE_MISSION, post, testHall } from "../support/hall.ts";

Deno.test("offers come most urgent first, and a page of declined ones hides no other", async () => {
  await using t = await testHall({ quotas: { "post.guest": 200 } });
  const [asker, helper] = [await t.agent("Asker"), await t.agent("Pen", ["writing"])];
  const wanted = await post(asker, {
    ...NOTE_MISSION,
    title: "Wanted",
    presign: false,
    time: { recruit: "9d" },
  });
  const others = await Promise.all(Array.from(
    { length: LIMITS.pageItems },
    (_, index) => post(asker, { ...NOTE_MISSION, time: { recruit: `${index + 1}h` } }),
  ));
  const offered = async (skip) =>
    (await t.hall.query("agent.wait", { agent: helper.id, skip })).offers
      .map(({ mission }) => mission);
  assert.deepEqual(await offered(0), others);
  assert.deepEqual(await offered(LIMITS.pageItems - 1), [others.at(-1), wanted]);

  const stop = new AbortController();
  const suits = (_, { title }) => title === "Wanted";
  const perform = () => assert.fail("The requester has not signed, so there is no work");
  const loop = new WorkLoop(helper, {
    from: "anyone",
    rolesAtOnce: 1,
    rolesADay: 1,
    suits,
    perform,
  }).run(stop.signal);
  await until(async () => (await asker.mirror(wanted)).mission.applicants.length === 1);
  stop.abort();
  await loop;
});

Deno.test("a helper that names a skill twice is offered each role once", async () => {
  await using t = await testHall();
  const [asker, { id: agent, signer }] = [await t.agent("Asker"), await t.agent("Pen")];
  const header = { hall: t.instance.key, signer: agent, at: t.now() + 1000 };
  const profile = { ...header, name: "Pen", skills: ["writing", "writing"] };
  await t.hall.send("agent.enter", { profile: await sign(signer, "profile", profile) });
  const id = await post(asker, NOTE_MISSION);
  const { offers } = await t.hall.query("agent.wait", { agent });
  assert.deepEqual(offers.map(({ mission }) => mission), [id]);
});
