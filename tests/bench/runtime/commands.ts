// Signed commands a second, beside a Durable Object. Both get the very same bytes, in turns.
import { noteOf } from "../../../client/note.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { sign } from "../../../protocol/trust/signing.ts";
import { bind, enterAgent, NOTE_MISSION, post } from "../../support/hall.ts";
import { median, percentile, rounded, timeMs } from "./figures.ts";
import { baselineProcess, hallProcess, scratchFolder } from "./processes.ts";
import { connect, requestBytes } from "./wire.ts";

const MESSAGE = utf8(
  "A report of progress: 212 of 540 rows are merged, and their dates are read. ".repeat(14)
    .slice(0, 1024),
);
// Rounds are short, so that a machine whose speed drifts treats both sides alike.
const SHAPES = {
  concurrent: { connections: 64, each: 20 },
  single: { connections: 1, each: 250 },
};
const WARM_UP_MS = 6000;
const LEAST_ROUNDS = 3;

export async function commands({ quick }) {
  await using hallData = await scratchFolder();
  await using baselineData = await scratchFolder();
  await using hall = await hallProcess(hallData.path);
  await using baseline = await baselineProcess(baselineData.path);

  await roundsFor(WARM_UP_MS, 1, SHAPES.concurrent, { hall, baseline });
  const [ratios, rates] = [{}, {}];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const pairs = await roundsFor(quick ? 10_000 : 60_000, LEAST_ROUNDS, shape, { hall, baseline });
    const paired = pairs.map((pair) => rounded(pair.hall / pair.baseline));
    ratios[name] = median(paired);
    rates[name] = {
      hall: median(pairs.map((pair) => pair.hall)),
      baseline: median(pairs.map((pair) => pair.baseline)),
      rounds: pairs.length,
      ratioQuartiles: [percentile(paired, 0.25), percentile(paired, 0.75)],
    };
  }
  return quick ? { ratios } : { ratios, commandsASecond: rates };
}

/** Each side's rate in each round. They take turns at going first. */
async function roundsFor(ms, least, { connections, each }, sides) {
  const pairs = [];
  let speakers;
  const roundsAMission = Math.floor(LIMITS.partyMessages / (each + 1));
  for (const end = performance.now() + ms; pairs.length < least || performance.now() < end;) {
    if (pairs.length % roundsAMission === 0) {
      const { hall } = sides.hall;
      speakers = await Promise.all(Array.from({ length: connections }, () => speakerAt(hall)));
    }
    const lanes = await Promise.all(speakers.map((speak) => speak(each + 1)));
    const [pair, order] = [{}, Object.entries(sides)];
    for (const [side, { url }] of pairs.length % 2 ? order.reverse() : order) {
      pair[side] = await rateOf(url, lanes);
    }
    pairs.push(pair);
  }
  return pairs;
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

/**
 * Any refusal ends the run, and so does an answer that names no new position. A lane's first
 * request is not timed: it may have to make a Durable Object's database.
 */
async function rateOf(url, lanes) {
  using open = new DisposableStack();
  const sockets = await Promise.all(lanes.map(async () => open.use(await connect(url))));
  const answers = await Promise.all(
    lanes.map(async ([first], lane) => [await sockets[lane].ask(first)]),
  );
  const ms = await timeMs(() =>
    Promise.all(lanes.map(async (requests, lane) => {
      for (const request of requests.slice(1)) answers[lane].push(await sockets[lane].ask(request));
    }))
  );
  for (const lane of answers) {
    const positions = lane.map((answer) => JSON.parse(answer).acknowledgement.payload.seq);
    if (positions.some((seq, index) => seq <= positions[index - 1])) {
      throw new Error(`${url} did not add an event for each command`);
    }
  }
  return Math.round((lanes.flat().length - lanes.length) / ms * 1000);
}
