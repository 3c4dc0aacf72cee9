import assert from "node:assert/strict";
import { until } from "../../tests/support/cli.ts";
import { as, bind, NOTE_MISSION, post, submit, testHall } from "../../tests/support/hall.ts";
import { scratch } from "../files/test_scratch.ts";
import { DiskTools } from "./local_tools.ts";
import { WorkingFolder } from "./working_folder.ts";

Deno.test("a run that ended while nobody waited does not answer for the next attempt", async () => {
  await using t = await testHall();
  await using dir = scratch();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const outputs = { "job.sh": [{ rule: "command", run: "sh job.sh" }] };
  const roles = { writer: { skills: ["writing"], outputs } };
  const mission = await post(requester, { ...NOTE_MISSION, roles });
  await bind(mission, requester, helper);
  const folder = new WorkingFolder(dir.root, dir.at("home"));
  const bench = new DiskTools(folder, { sandbox: false }, new AbortController().signal);
  const status = async () => (await t.hall.query("mission.get", { mission })).roles[0].status;
  const attempt = async (script, waitMs) => {
    await submit(helper, mission, "writer", { "job.sh": script });
    await t.settle();
    return (await bench.run(await as(requester, mission), "writer", waitMs)).finished;
  };

  assert.equal(await attempt("exit 1", 0), false);
  await until(async () => await status() === "working");
  assert.deepEqual([await attempt("exit 0", 120_000), await status()], [true, "accepted"]);
});
