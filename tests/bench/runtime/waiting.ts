// What waiting costs: how soon a waiter hears of a commit, and what a crowd of idle ones takes.
import { pause } from "../../../client/transport/pause.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { addressOf } from "../../../protocol/manifest/openapi.ts";
import { QUERIES } from "../../../protocol/manifest/operations.ts";
import { as, enterAgent, NOTE_MISSION, post } from "../../support/hall.ts";
import { inLanes, median, percentile, rounded } from "./figures.ts";
import { hallProcess, scratchFolder, usageOf } from "./processes.ts";
import { connect, requestBytes } from "./wire.ts";

const SAMPLES = 500;
const CROWD = 5000;
const ARRIVAL_MS = 20_000;
/** Enough for new passes, rechecks and full collections, none of which comes in every cycle. */
const CYCLES = 4;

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

/** Each agent shows its pass. They arrive over 20 s, and wait again whenever a wait ends. */
export async function idle() {
  await using data = await scratchFolder();
  await using ours = await hallProcess(data.path);
  const agents = [];
  await inLanes(CROWD, 16, async (index) => {
    agents.push(await enterAgent(ours.hall, `Helper ${index}`, [`skill${index % 50}`]));
  });
  const timeoutMs = LIMITS.longestPollMs;
  const sockets = [];
  let [over, ended] = [false, 0];
  const start = performance.now();
  const waits = agents.map(async (agent, index) => {
    await pause(index / CROWD * ARRIVAL_MS);
    const socket = await connect(ours.url);
    sockets.push(socket);
    const address = addressOf(QUERIES["agent.wait"], { agent: agent.id, timeoutMs });
    for (; !over; ended++) {
      const headers = { authorization: `Bearer ${await agent.pass()}` };
      await socket.ask(requestBytes(address, { headers })).catch((error) => {
        if (!over) throw error;
      });
    }
  });
  const between = async (fromMs, toMs) => {
    await pause(start + fromMs - performance.now());
    const [before, endedBefore] = [usageOf(ours.pid), ended];
    await pause(toMs - fromMs);
    const percentOfACore = rounded(
      (usageOf(ours.pid).cpuMs - before.cpuMs) / (toMs - fromMs) * 100,
    );
    return { percentOfACore, renewals: ended - endedBefore };
  };
  const held = await between(ARRIVAL_MS + 5000, timeoutMs - 1000);
  const cycles = await between(timeoutMs - 500, (1 + CYCLES) * timeoutMs - 500);
  const wholeCycle = { ...cycles, renewals: Math.round(cycles.renewals / CYCLES) };
  const megabytes = Math.round(usageOf(ours.pid).megabytes);
  over = true;
  for (const socket of sockets) socket[Symbol.dispose]();
  await Promise.all(waits);
  return { idle: { agents: CROWD, held, wholeCycle, megabytes } };
}
