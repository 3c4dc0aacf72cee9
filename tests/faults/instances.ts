import assert from "node:assert/strict";
import { eventsOf } from "../../protocol/manifest/hall.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { dossierText } from "../../protocol/receipt/dossier.ts";
import { cliWorld, until } from "../support/cli.ts";
import { as, enterAgent, NOTE_MISSION, post } from "../support/hall.ts";
import { NO_QUOTAS, Traffic } from "./traffic.ts";

/** Two processes, which start at the same moment on one empty folder. */
export async function oneFile({ commands }) {
  await using world = await cliWorld();
  using traffic = new Traffic();
  const halls = await Promise.all(
    [0, 1].map(() => world.hall({ reference: true, flags: NO_QUOTAS })),
  );
  assert.equal(halls[0].key, halls[1].key);
  const drill = await drillOf(halls[0]);
  traffic.start(4, ...halls);
  const heard = await expectHeard(halls);
  await traffic.flow(commands);
  await expectOneParty(halls, drill);
  const counts = await traffic.finish({ otherMissions: 1 + halls.length });
  for (const { process } of halls) assert.equal(process.stderr, "");
  return { ...counts, ...heard, refusals: Object.fromEntries(traffic.hall.refusals) };
}

/**
 * A wait and a stream on each instance see what is written through the next. It closes one mission
 * for each instance, and gives the longest delays.
 */
export async function expectHeard(halls) {
  const delays = { waitMs: 0, streamMs: 0 };
  const timed = async (name, heard) => {
    const began = performance.now();
    const value = await heard;
    delays[name] = Math.max(delays[name], Math.round(performance.now() - began));
    return value;
  };
  for (const [index, { hall }] of halls.entries()) {
    const requester = await enterAgent(halls[(index + 1) % halls.length].hall, "Requester");
    const skill = `skill${crypto.randomUUID().slice(0, 4)}`;
    const { id: agent } = await enterAgent(hall, "Waiter", [skill]);
    const writer = { ...NOTE_MISSION.roles.writer, skills: [skill] };

    // A wait that ran out would also find the mission, so this one is cut off before it can.
    const waiting = hall.query(
      "agent.wait",
      { agent, timeoutMs: 50_000 },
      AbortSignal.timeout(45_000),
    );
    const id = await post(requester, { ...NOTE_MISSION, roles: { writer } });
    assert.equal((await timed("waitMs", waiting)).offers[0].mission, id);

    // Likewise, a stream that hears nothing reads the store again after 15 seconds.
    const moves = await as(requester, id);
    const stream = hall.watch(id, 0, AbortSignal.timeout(14_000))[Symbol.asyncIterator]();
    assert.equal((await stream.next()).value.seq, 0);
    await moves.cancel();
    assert.equal((await timed("streamMs", stream.next())).value?.facts.at(-1).type, "closed");
    await stream.return();
  }
  return delays;
}

export function drillOf({ hall }) {
  return until(async () => (await hall.query("mission.list", {})).missions[0]?.id);
}

/** The drill was posted once and has ended, and no reference agent did anything twice. */
export async function expectOneParty([{ hall }], mission) {
  await until(() => hall.query("log.inclusion", { mission }).catch(() => {}), "the drill's end");
  const dossier = JSON.parse((await Array.fromAsync(dossierText(hall, mission))).join(""));
  // Its roles have 5 seconds each, so how it ends depends on how busy the machine is.
  assert.equal((await audit(dossier)).verdict, "pass");
  const { missions } = await hall.query("mission.list", { text: "Drill" });
  assert.deepEqual(missions.map(({ id }) => id), [mission]);
  const acts = (await Array.fromAsync(eventsOf(hall, mission)))
    .map(({ command: { payload } }) => payload)
    .filter((command) => command.signer !== command.hall)
    .map(({ signer, body }) =>
      JSON.stringify([signer, body.type, body.role, body.pact, body.kind])
    );
  assert.ok(acts.some((act) => act.includes('"accept"')));
  assert.deepEqual(acts, [...new Set(acts)]);
}
