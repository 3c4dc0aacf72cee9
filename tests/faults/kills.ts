import assert from "node:assert/strict";
import { pause } from "../../client/transport/pause.ts";
import { cliWorld } from "../support/cli.ts";
import { NO_QUOTAS, randomBelow, Traffic } from "./traffic.ts";

/** Kills a hall under load `rounds` times, and starts it again on the same folder. */
export async function kills({ rounds, progress = () => {} }) {
  await using world = await cliWorld();
  using traffic = new Traffic();
  let hall = await world.hall({ flags: NO_QUOTAS });
  let startMs = 1000;
  traffic.start(6, hall);
  let round = 0;
  // A short run goes on until some kill has caught a command under way.
  while (round < rounds || traffic.hall.resent === 0) {
    assert.ok(++round <= rounds + 20, "no kill caught a command under way");
    await traffic.flow(1 + randomBelow(60));
    await pause(randomBelow(40));
    traffic.through();
    await hall.process.stop("SIGKILL");
    assert.equal(hall.process.stderr, "", "the hall reported no failure");

    // Every fifth is also killed about when it is recovering the store.
    if (round % 5 === 0) {
      const early = world.user("operator").spawn(
        "serve",
        "--port",
        "0",
        "--data",
        hall.data,
        "--no-reference",
      );
      await pause(startMs * (0.7 + 0.4 * Math.random()));
      await early.stop("SIGKILL");
    }
    const began = performance.now();
    traffic.through(hall = await world.hall({ flags: NO_QUOTAS }));
    startMs = performance.now() - began;
    if (round % 10 === 0) progress(`round ${round}: ${traffic.hall.commands.length} commands`);
  }
  return { rounds: round, ...await traffic.finish() };
}
