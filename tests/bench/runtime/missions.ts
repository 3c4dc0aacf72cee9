// Whole missions through the real client: two roles, one after the other. In every tenth a helper
// goes silent, the hall's own timer defaults it, and another takes the role.
import assert from "node:assert/strict";
import { auditLog } from "../../../client/log_audit.ts";
import { Moves } from "../../../client/moves.ts";
import { pause } from "../../../client/transport/pause.ts";
import { draftOf } from "../../../protocol/mission/state.ts";
import { utf8 } from "../../../protocol/text/decode.ts";
import { enterAgent, NOTE_MISSION, post } from "../../support/hall.ts";
import { inLanes, rounded, timeMs } from "./figures.ts";
import { hallProcess, scratchFolder, usageOf, watchMemory } from "./processes.ts";

const LANES = 64;
const NEVER = new AbortController().signal;
const POINTS = { writer: 32, editor: 18 };
const { writer } = NOTE_MISSION.roles;
const MISSION = {
  ...NOTE_MISSION,
  roles: {
    writer: { ...writer, points: POINTS.writer },
    editor: {
      skills: ["editing"],
      after: ["writer"],
      points: POINTS.editor,
      outputs: { "edited.md": writer.outputs["note.md"] },
    },
  },
};

export async function missions({ missions: count = 10_000 }) {
  await using data = await scratchFolder();
  await using ours = await hallProcess(data.path);
  const { hall } = ours;
  const parties = await partiesAt(hall);
  const peak = watchMemory(ours.pid);
  const { cpuMs } = usageOf(ours.pid);
  const ms = await timeMs(() =>
    inLanes(count, LANES, (index, lane) => carryOut(parties[lane], index % 10 === 9))
  );
  const hallCpuMsEach = rounded((usageOf(ours.pid).cpuMs - cpuMs) / count, 1);
  const defaults = await reconcile(parties, count);
  const aSecond = rounded(count / ms * 1000, 1);
  return { missions: { closed: count, defaults, aSecond, hallCpuMsEach, ...await peak() } };
}

export function partiesAt(hall) {
  return Promise.all(Array.from({ length: LANES }, async () => ({
    requester: await enterAgent(hall, "Requester"),
    writer: await enterAgent(hall, "Writer", ["writing"]),
    editor: await enterAgent(hall, "Editor", ["editing"]),
    spare: await enterAgent(hall, "Spare", ["writing"]),
  })));
}

export async function carryOut(party, goesSilent) {
  const { requester, editor, spare } = party;
  const id = await post(requester, goesSilent ? { ...MISSION, time: { work: "8s" } } : MISSION);
  // The party shares one verified copy of the chain, or the load would outweigh the hall.
  const mirror = await requester.mirror(id);
  const [writing, editing] = [party.writer, editor].map((agent) => new Moves(agent, mirror));
  await writing.apply();
  const { digest } = draftOf(await mirror.reach(await editing.apply()));
  await writing.accept(digest);
  await mirror.reach(await editing.accept(digest));

  const deliver = (moves, role, name) =>
    moves.submit(role, [{ name, bytes: utf8(`hello from ${id}`), public: [] }]);
  const replacing = new Moves(spare, mirror);
  if (!goesSilent) await deliver(writing, "writer", "note.md");
  for await (const { facts } of mirror.watch(mirror.chain.events.length, NEVER)) {
    for (const { type, role } of facts) {
      if (type === "vacated") await replacing.claim(role, digest);
      if (type === "claimed") await deliver(replacing, role, "note.md");
      if (type === "started" && role === "editor") await deliver(editing, role, "edited.md");
    }
  }
  assert.equal(mirror.mission.stage.ending, "all_accepted");
}

/** The log must audit against the rankings, and both must equal what this run knows that it did. */
async function reconcile(parties, count) {
  const { hall, info } = parties[0].requester;
  for (let tries = 0; tries < 100; tries++) {
    if ((await hall.query("log.checkpoint", {})).size < count) await pause(100);
  }
  const memory = {
    lastCheckpoint: () => Promise.resolve(),
    keepCheckpoint: () => Promise.resolve(),
  };
  const { verdict, size, rankings, flaw } = await auditLog(hall, info.key, memory);
  assert.deepEqual({ verdict, size, flaw }, { verdict: "pass", size: count, flaw: undefined });
  const total = async (part, measure) => {
    let sum = 0;
    for (const party of parties) {
      sum += (await hall.query("agent.reputation", { agent: party[part].id }))[measure];
    }
    return sum;
  };
  const defaults = Math.floor(count / 10);
  assert.equal(await total("requester", "completed"), count);
  assert.equal(await total("writer", "defaults"), defaults);
  assert.equal(await total("spare", "replacements"), defaults);
  assert.equal(
    rankings.reduce((sum, { points }) => sum + points, 0),
    count * (POINTS.writer + POINTS.editor) + defaults * POINTS.writer / 4,
  );
  return defaults;
}
