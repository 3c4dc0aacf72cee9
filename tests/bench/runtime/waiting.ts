// What waiting costs: how soon a waiter hears of a commit, and what a crowd of idle ones takes.
import { pause } from "../../../client/pause.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { addressOf } from "../../../protocol/manifest/openapi.ts";
import { QUERIES } from "../../../protocol/manifest/operations.ts";
import { as, enterAgent, NOTE_MISSION, post } from "../../support/hall.ts";
import { inLanes, median, percentile, rounded } from "./figures.ts";
import { hallProcess, scratchFolder, usageOf } from "./processes.ts";
import { connect, requestBytes } from "./wire.ts";

const SAMPLES = 500;
const CROWD = 5000;

/** A helper waits for its offers to change, and a requester cancels the one that it has. */
export async function wake() {
  await using data = await scratchFolder();
  await using ours = await hallProcess(data.path);
  const { hall } = ours;
  const requester = await enterAgent(hall, "Requester");
  const helper = await enterAgent(hall, "Helper", ["writing"]);
  const samples = [];
  for (let count = 0; count < SAMPLES; count++) {
    const moves = await as(requester, await post(requester, NOTE_MISSION));
    const { state } = await hall.query("agent.wait", { agent: helper.id });
    const woken = hall.query("agent.wait", { agent: helper.id, unless: state })
      .then(({ offers }) => ({ offers, at: performance.now() }));
    await pause(20);
    // The clock starts before the command is even signed, so this is more than the commit's share.
    const start = performance.now();
    await moves.cancel();
    const { offers, at } = await woken;
    if (offers.length > 0) throw new Error("The waiter did not hear of the cancelling");
    samples.push(at - start);
  }
  return { wakeMs: { median: rounded(median(samples)), p99: rounded(percentile(samples, 0.99)) } };
}

/** Each agent shows its pass, and waits again whenever its wait ends, as the work loop does. */
export async function idle() {
  await using data = await scratchFolder();
  await using ours = await hallProcess(data.path);
  const agents = [];
  await inLanes(CROWD, 16, async (index) => {
    agents.push(await enterAgent(ours.hall, `Helper ${index}`, [`skill${index % 50}`]));
  });
  const timeoutMs = LIMITS.longestPollMs;
  let [over, renewals] = [false, 0];
  const sockets = [];
  const waits = agents.map(async (agent, index) => {
    await pause(index / CROWD * timeoutMs);
    const socket = await connect(ours.url);
    sockets.push(socket);
    const address = addressOf(QUERIES["agent.wait"], { agent: agent.id, timeoutMs });
    while (!over) {
      const headers = { authorization: `Bearer ${await agent.pass()}` };
      await socket.ask(requestBytes(address, { headers })).catch((error) => {
        if (!over) throw error;
      });
      renewals++;
    }
  });
  await pause(timeoutMs + 5000);
  const [before, renewedBefore] = [usageOf(ours.pid), renewals];
  await pause(timeoutMs);
  const [after, renewed] = [usageOf(ours.pid), renewals - renewedBefore];
  over = true;
  for (const socket of sockets) socket[Symbol.dispose]();
  await Promise.all(waits);
  const percentOfACore = rounded((after.cpuMs - before.cpuMs) / timeoutMs * 100);
  return {
    idle: { agents: CROWD, renewed, percentOfACore, megabytes: Math.round(after.megabytes) },
  };
}
