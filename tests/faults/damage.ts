import assert from "node:assert/strict";
import { join } from "node:path";
import { cliWorld } from "../support/cli.ts";
import { enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

/** One mission's chain is overwritten with rubbish, and its deadline keeps coming due. */
export async function damage() {
  await using world = await cliWorld();
  using traffic = new Traffic();
  const first = await world.hall({ flags: NO_QUOTAS });
  const mission = await post(await enterAgent(first.hall, "Requester"), NOTE_MISSION);
  await first.process.stop();
  {
    using kv = await Deno.openKv(join(first.data, "hall.kv"));
    await kv.set(["event", mission, 0], new Uint8Array([1, 2, 3]));
    await kv.set(["timer", Date.now(), "deadline", mission], true);
  }

  const running = await world.hall({ flags: NO_QUOTAS });
  const { hall, url, process } = running;
  traffic.start(2, running);
  await process.line(/deadline timer of \S+ failed/);
  for (let n = 0; n < 20; n++) {
    const response = await fetch(`${url}/api/v1/missions/${mission}`);
    assert.deepEqual([response.status, (await response.json()).error.code], [500, "internal"]);
  }
  await traffic.flow(20);
  await hall.query("mission.list", {});
  const counts = await traffic.finish();
  const logEntries = process.stderr.match(/ failed.*?:/g).length;
  assert.ok(logEntries <= 5, process.stderr);
  return { ...counts, logEntries };
}
