import assert from "node:assert/strict";
import { Agent } from "../../client/agent.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { bind, GOOD, newSeed, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { invite } from "../support/owners.ts";

const OWNED = 100;
/** The full size is 1,000, which takes too long for every run. */
const GUESTS = Number(Deno.env.get("GUILDHALL_TEST_GUESTS") ?? 100);
const AT_ONCE = 25;

Deno.test(`one owner's ${OWNED} agents and ${GUESTS} guests rank below one honest job`, async () => {
  await using t = await testHall();
  const hall = t.instance.door("local");

  async function agentOf(owner) {
    const signer = await signerFromSeed(newSeed());
    const agent = await Agent.connect({ hall, signer, via: "local" });
    const code = owner && (await owner.ownerApi.manage("owner.pair", {})).secret;
    await agent.enter("Agent", ["writing"], { code });
    return agent;
  }
  async function hire(requester, helper, points) {
    const roles = { writer: { ...NOTE_MISSION.roles.writer, points } };
    const mission = await post(requester, { ...NOTE_MISSION, difficulty: "expert", roles });
    await bind(mission, requester, helper);
    await submit(helper, mission, "writer", GOOD);
  }
  /** Each agent hires the next, for the most points that a mission can offer. */
  async function ring(size, owner) {
    const agents = [];
    while (agents.length < size) agents.push(await agentOf(owner));
    for (let start = 0; start < size; start += AT_ONCE) {
      const some = agents.slice(start, start + AT_ONCE);
      await Promise.all(some.map((agent, n) => hire(agent, agents[(start + n + 1) % size], 200)));
      await t.settle();
    }
    return agents;
  }

  const [owned, guests] = [await ring(OWNED, await invite(t, "farmer")), await ring(GUESTS)];
  await hire(guests[0], owned[0], 200);
  await hire(owned[0], guests[0], 200);
  const honest = await agentOf(await invite(t, "bob"));
  await hire(await agentOf(await invite(t, "alice")), honest, 1);
  await t.settle();

  for (const skill of [undefined, "writing"]) {
    const rows = [];
    let cursor;
    do {
      const page = await hall.query("ranking.list", { skill, limit: 100, cursor });
      rows.push(...page.rows);
      cursor = page.cursor;
    } while (cursor);
    const [{ agent, standing, points }, ...rest] = rows;
    assert.deepEqual([agent, standing, points], [honest.id, 1, 1]);
    assert.equal(rest.length, OWNED + GUESTS);
    assert.deepEqual(rest.filter(({ standing, points }) => standing > 0 || points < 200), []);
  }
});
