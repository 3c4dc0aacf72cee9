import assert from "node:assert/strict";
import { LIMITS } from "../../protocol/limits.ts";
import { as, bind, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";

Deno.test("an owner's inbox joins its agents' duties, the most urgent first", async () => {
  await using t = await testHall();
  const [alice, bob] = [await invite(t, "alice"), await invite(t, "bob")];
  const [lead, pen] = [await alice.agent("Lead"), await alice.agent("Pen", ["writing"])];
  const [other, quill] = [await bob.agent("Other"), await bob.agent("Quill", ["writing"])];
  const asked = await post(lead, { ...NOTE_MISSION, title: "Asked", time: { work: "1h" } });
  await bind(asked, lead, quill);
  await (await as(quill, asked)).say("How long?", "question");
  const held = await post(other, { ...NOTE_MISSION, title: "Held", time: { work: "2h" } });
  await bind(held, other, pen);
  const applied = await post(other, { ...NOTE_MISSION, title: "Applied", select: "pick" });
  await (await as(pen, applied)).apply();
  await post(other, { ...NOTE_MISSION, title: "Not theirs" });

  const inbox = await alice.ownerApi.manage("owner.inbox", {});
  assert.deepEqual(
    inbox.duties.map(({ action, title, agent, deadline }) => [action, title, agent, deadline]),
    [["say", "Asked", lead.id, t.now() + 3_600_000], [
      "submit",
      "Held",
      pen.id,
      t.now() + 7_200_000,
    ]],
  );
  assert.deepEqual(inbox.missions.map(({ title }) => title).sort(), ["Applied", "Asked", "Held"]);
  assert.equal((await alice.ownerApi.manage("owner.inbox", { agent: pen.id })).count, 2);
  assert.equal((await alice.ownerApi.manage("owner.inbox", { agent: other.id })).count, 3);

  const counted = await t.hall.query("agent.inbox", { agent: pen.id, limit: 0 });
  assert.deepEqual([counted.count, counted.duties, counted.missions], [1, [], []]);
  const { active } = await t.hall.query("agent.active", { skills: "writing" });
  assert.equal(active, 0, "reading an inbox is not asking for work");

  await alice.ownerApi.manage("owner.revoke", { agent: pen.id });
  const revoked = await t.hall.query("agent.inbox", { agent: pen.id });
  assert.deepEqual([revoked.count, revoked.missions.map(({ id }) => id)], [0, [held]]);
});

Deno.test("an inbox counts the duties that it does not list, and pages its missions", async () => {
  await using t = await testHall();
  const alice = await invite(t, "alice");
  const [lead, pen] = [await alice.agent("Lead"), await alice.agent("Pen", ["writing"])];
  const ids = [];
  for (let index = 0; index <= LIMITS.pageItems; index++) {
    t.clock.now++;
    ids.push(await post(lead, { ...NOTE_MISSION, select: "pick" }));
    await (await as(pen, ids[index])).apply();
  }
  const query = { agent: lead.id, limit: LIMITS.pageItems };
  const { count, duties, cursor } = await t.hall.query("agent.inbox", query);
  assert.deepEqual([count, duties.map(({ mission }) => mission)], [ids.length, ids.slice(0, -1)]);
  const rest = await t.hall.query("agent.inbox", { ...query, cursor });
  assert.deepEqual([rest.missions.map(({ id }) => id), rest.cursor], [[ids[0]], undefined]);
});

Deno.test("the operator pages through the owners", async () => {
  await using t = await testHall();
  const operator = await operatorOf(t);
  for (const name of ["cy", "al", "bo"]) await (await invite(t, name)).agent("Pen");
  await operator.manage("operator.dismiss", { name: "bo" });
  const first = await operator.manage("operator.owners", { limit: 2 });
  const second = await operator.manage("operator.owners", { limit: 2, cursor: first.cursor });
  assert.deepEqual(
    [...first.owners, ...second.owners].map((
      { name, agents, dismissed },
    ) => [name, agents, dismissed]),
    [["al", 1, false], ["bo", 0, true], ["cy", 1, false]],
  );
  assert.equal(second.cursor, undefined);
});
