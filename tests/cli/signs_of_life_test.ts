import assert from "node:assert/strict";
import { pause } from "../../client/transport/pause.ts";
import { cliWorld } from "../support/cli.ts";
import { enterAgent, NOTE_MISSION, post, testHall } from "../support/hall.ts";
import { closed, gate, HELLO, viewWhen, work } from "../support/helpers.ts";
import { connectorTools } from "../support/mcp.ts";

const ALIVE_MS = 5000;
const MISSION = { ...NOTE_MISSION, time: { alive: "5s" } };
const isWorking = ({ roles }) => roles[0].status === "working";

/** Shows that the role outlasts the interval, and is lost to a lapse once `end` has been called. */
async function keptUntil(t, mission, end) {
  const { head } = await viewWhen(t, mission, isWorking);
  await pause(1.3 * ALIVE_MS);
  assert.deepEqual((await t.hall.query("mission.get", { mission })).head, head);
  await end();
  const endedAt = Date.now();
  await viewWhen(t, mission, ({ roles }) => roles[0].tenures[0].left === "silent");
  const { events } = await t.hall.query("mission.events", { mission, from: head.seq + 1 });
  const { type, since } = events[0].command.payload.body;
  assert.equal(type, "lapse");
  // A sign that was on its way may arrive just after the end.
  assert.ok(since < endedAt + ALIVE_MS / 2, "the silence is counted from the last sign");
}

Deno.test("a helper that is killed mid-role is replaced after the mission's interval", async () => {
  await using t = await testHall({ live: true });
  await using world = await cliWorld();
  const [first, second] = await Promise.all(
    ["First", "Second"].map((name) => world.join(t, name, ["writing"])),
  );
  const mission = await post(await enterAgent(t.hall, "Requester"), MISSION);
  const doomed = work(first, gate(world.path("never")));
  await viewWhen(t, mission, isWorking);
  work(second, HELLO, "--once");
  await keptUntil(t, mission, () => doomed.stop("SIGKILL"));
  const { status, roles } = await closed(t, mission);
  assert.deepEqual([status, roles[0].holder], ["completed", second.id]);
});

Deno.test("the connector gives signs for its role while it lives", async () => {
  await using t = await testHall({ live: true });
  await using tools = await connectorTools(t.url);
  await tools.ok("guild_enter", { name: "Helper", skills: ["writing"] });
  const mission = await post(await enterAgent(t.hall, "Requester"), MISSION);
  await tools.ok("guild_apply", { mission });
  const { pact, signsOfLife } = await tools.ok("guild_get_mission", { mission, part: "pact" });
  assert.match(signsOfLife, /no sign of life for 5s/);
  await tools.ok("guild_accept_pact", { mission, pact });
  await keptUntil(t, mission, () => tools.client.close());
});
