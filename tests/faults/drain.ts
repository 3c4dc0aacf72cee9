import assert from "node:assert/strict";
import { API_PATH } from "../../protocol/manifest/openapi.ts";
import { cliWorld } from "../support/cli.ts";
import { as, enterAgent } from "../support/hall.ts";
import { postLarge, SlowPeers } from "./peers.ts";
import { childrenOf, isAlive } from "./processes.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

/** Stops a busy hall with each of `signals`, and gives how long each took. */
export async function drain({ signals, fileBytes }) {
  await using world = await cliWorld();
  using traffic = new Traffic();
  let running = await world.hall({ flags: NO_QUOTAS });
  traffic.start(4, running);
  const agent = await enterAgent(traffic.hall, "Waiter", ["juggling"]);
  const large = await postLarge(agent, fileBytes);
  const report = {};
  for (const signal of signals) {
    const { hall, process } = running;
    using peers = new SlowPeers(running);
    const waits = Array.from(
      { length: 20 },
      () => hall.query("agent.wait", { agent: agent.id, timeoutMs: 50_000 }),
    );
    assert.equal(await peers.read(`${API_PATH}/missions/${large.id}/stream`), 200);
    assert.equal(await peers.read(large.path), 200);
    await peers.upload(new Uint8Array(100_000));
    await traffic.flow(30);

    // A checker that is frozen stands for a check that never ends.
    const checkers = await childrenOf(process.pid);
    assert.ok(checkers.length > 0);
    for (const pid of checkers) Deno.kill(pid, "SIGSTOP");
    // The hall starts another only for a job that finds all the others at work.
    await traffic.until(async () =>
      checkers.length === 4 || (await childrenOf(process.pid)).length > checkers.length
    );
    checkers.push(...await childrenOf(process.pid));

    const began = performance.now();
    const stopping = process.stop(signal);
    for (const { duties } of await Promise.all(waits)) assert.deepEqual(duties, []);
    traffic.through();
    assert.deepEqual([await stopping, process.stderr], [0, ""]);
    report[`${signal} ms`] = Math.round(performance.now() - began);
    for (const pid of checkers) assert.equal(await isAlive(pid), false, "a checker is left");
    traffic.through(running = await world.hall({ flags: NO_QUOTAS }));
  }
  await (await as(agent, large.id)).cancel();
  await traffic.hall.query("log.inclusion", { mission: large.id });
  return { ...report, ...await traffic.finish({ otherMissions: 1 }) };
}
