import assert from "node:assert/strict";
import { Home } from "../../cli/home/home.ts";
import { cliWorld } from "../support/cli.ts";
import { as, NOTE_MISSION } from "../support/hall.ts";

Deno.test("a helper withdraws, and a requester turns one down, as show says to", async (t) => {
  await using world = await cliWorld();
  const hall = await world.hall();
  const [requester, helper] = await Promise.all([
    world.join(hall, "Asker"),
    world.join(hall, "Pen", ["writing"]),
  ]);
  const file = await world.write("mission.json", { ...NOTE_MISSION, select: "pick" });
  const { mission } = await requester.ok("post", file);
  const agent = await new Home(helper.home).agentAt(hall.url, "http");
  const apply = async () => (await as(agent, mission)).apply();
  const applicants = async () => (await hall.hall.query("mission.get", { mission })).applicants;

  await t.step("withdraw", async () => {
    await apply();
    assert.match(
      (await helper.run("show", mission)).stdout,
      RegExp(`guildhall withdraw ${mission}`),
    );
    assert.equal((await helper.ok("withdraw", mission)).facts[0].type, "withdrew");
    assert.deepEqual(await applicants(), []);
  });

  await t.step("decline", async () => {
    await apply();
    const { stdout } = await requester.run("show", mission);
    assert.match(stdout, RegExp(`guildhall decline ${mission} AGENT`));
    await requester.ok("decline", mission, helper.id.slice(-6));
    assert.deepEqual(await applicants(), []);
    await assert.rejects(apply(), /turned down/);
  });
});
