// Signed commands a second, beside a Durable Object. Both get the very same bytes, in turns.
import { noteOf } from "../../../client/agent.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { sign } from "../../../protocol/trust/signing.ts";
import { bind, enterAgent, NOTE_MISSION, post } from "../../support/hall.ts";
import { median, rounded, timeMs } from "./figures.ts";
import { baselineProcess, hallProcess, scratchFolder } from "./processes.ts";
import { connect, requestBytes } from "./wire.ts";

const MESSAGE = utf8(
  "A report of progress: 212 of 540 rows are merged, and their dates are read. ".repeat(14)
    .slice(0, 1024),
);
const SHAPES = {
  concurrent: { connections: 64, each: 40 },
  single: { connections: 1, each: LIMITS.partyMessages },
};

export async function commands({ quick }) {
  await using hallData = await scratchFolder();
  await using baselineData = await scratchFolder();
  await using ours = await hallProcess(hallData.path);
  await using baseline = await baselineProcess(baselineData.path);
  const speakers = await Promise.all(Array.from({ length: 64 }, () => speakerAt(ours.hall)));

  const rates = {};
  const ratios = {};
  for (const [shape, { connections, each }] of Object.entries(SHAPES)) {
    const pairs = [];
    // The first round warms both up, and makes the Durable Objects' databases. It does not count.
    for (let round = 0; round <= (quick ? 3 : 9); round++) {
      const talking = connections === 1 ? [await speakerAt(ours.hall)] : speakers;
      const lanes = await Promise.all(talking.map((speak) => speak(each)));
      const pair = {};
      const order = Object.entries({ hall: ours, baseline });
      for (const [side, { url }] of round % 2 ? order.reverse() : order) {
        pair[side] = await rateOf(url, lanes);
      }
      if (round > 0) pairs.push(pair);
    }
    const paired = pairs.map((pair) => rounded(pair.hall / pair.baseline));
    ratios[shape] = median(paired);
    rates[shape] = {
      hall: median(pairs.map(({ hall }) => hall)),
      baseline: median(pairs.map(({ baseline }) => baseline)),
      lowestRatio: Math.min(...paired),
      highestRatio: Math.max(...paired),
    };
  }
  return quick ? { ratios } : { ratios, commandsASecond: rates };
}

/** Binds a mission between two new agents, and gives a maker of its helper's next messages. */
async function speakerAt(hall) {
  const requester = await enterAgent(hall, "Requester");
  const helper = await enterAgent(hall, "Helper", ["writing"]);
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  const seen = (await helper.mirror(mission)).chain.head;
  const header = { hall: helper.info.key, mission, signer: helper.id, seen, via: "http" };
  const request = async () => {
    const { ref, text: note } = noteOf(MESSAGE);
    const body = { type: "say", kind: "progress", text: ref };
    const payload = { ...header, id: crypto.randomUUID(), body };
    const command = await sign(helper.signer, "command", payload);
    return requestBytes("/api/v1/commands", {
      body: JSON.stringify({ command, note }),
      headers: { "x-mission": mission },
    });
  };
  return (count) => Promise.all(Array.from({ length: count }, request));
}

/** Any refusal ends the run, and so does an answer that does not name a new position. */
async function rateOf(url, lanes) {
  using open = new DisposableStack();
  const sockets = await Promise.all(lanes.map(async () => open.use(await connect(url))));
  const answers = lanes.map(() => []);
  const ms = await timeMs(() =>
    Promise.all(lanes.map(async (requests, lane) => {
      for (const request of requests) answers[lane].push(await sockets[lane].ask(request));
    }))
  );
  for (const lane of answers) {
    const positions = lane.map((answer) => JSON.parse(answer).acknowledgement.payload.seq);
    if (positions.some((seq, index) => seq <= positions[index - 1])) {
      throw new Error(`${url} did not add an event for each command`);
    }
  }
  return Math.round(lanes.flat().length / ms * 1000);
}
