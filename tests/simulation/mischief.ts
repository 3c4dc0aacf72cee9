import assert from "node:assert/strict";
import { OutgoingFiles } from "../../client/transport/outgoing_files.ts";
import { dueChecks } from "../../protocol/mission/checks.ts";
import { filesOfEvents } from "../../protocol/mission/tombstone.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { sign } from "../../protocol/trust/signing.ts";
import * as story from "../support/story.ts";
import { attempt } from "./cluster.ts";
import { testCounts, withCounts } from "./plots.ts";

const UPLOADS_AT_ONCE = 6;

/** What agents do in an open mission besides the steps that it offers, as `[weight, act]`. */
export function mischief(scene) {
  const { roles } = scene.mission;
  const acts = [
    [roles.some(({ tenures }) => tenures.length > 1) ? 12 : Math.min(roles.length, 2), cheat],
    [Math.min(roles.length, 1), grab],
    [roles.some(isAtWork) ? 4 : 0, litter],
    [roles.some((role) => dueTests(scene.mission, role)) ? 20 : 0, overstate],
    [scene.mission.terms.batch ? 0.4 : 0.2, remove],
  ];
  return acts.map(([weight, act]) => [weight, () => act(scene)]);
}

/** A helper sends what it can never have the right to. */
async function cheat({ world, dice, agents, mirror, mission }) {
  const { name, tenure } = dice.weighted(
    mission.roles.flatMap(({ terms: { name }, tenures }) =>
      tenures.map((tenure) => [tenure.left ? 5 : 1, { name, tenure }])
    ),
  );
  const who = castAs(tenure.agent);
  // It may upload nothing, so it names a file that is there.
  const outputs = [{ name: `${name}.md`, file: mission.terms.posting, public: [] }];
  const late = story.altered(story.submit(who, name), { outputs });
  const body = dice.pick(
    tenure.left
      ? [late, story.release(who, name), story.claim(who, name)]
      : [story.pass(story.hall, name), story.deadline(), story.cancel()],
  ).body(mission);
  world.reach.note("dishonest command");
  await agents.get(who).send(mirror, body);
  assert.fail(`a dishonest ${body.type} was acknowledged`);
}

/** A runner passes work whose own counts show a test that still fails. */
async function overstate({ world, agents, mirror, mission }) {
  const role = mission.roles.find((role) => dueTests(mission, role));
  const runner = castAs(dueTests(mission, role).by);
  const body = story.pass(runner, role.terms.name).body(mission);
  const results = withCounts(body.results, role.terms, testCounts(1));
  world.reach.note("overstated tests");
  await agents.get(runner).send(mirror, { ...body, results });
  assert.fail("a pass with a failing test was acknowledged");
}

function dueTests(mission, role) {
  return dueChecks(mission, role).find(({ rule }) => rule === "tests");
}

/** Somebody claims a role without looking. It may be vacant by then, so the chain is the judge. */
async function grab({ dice, agents, mirror, mission }) {
  const who = dice.pick(story.CAST);
  const { signature } = await sign(who.signer, "pact", mission.stage.bound.pact);
  const body = story.claim(who, dice.pick(mission.roles).terms.name).body(mission);
  await agents.get(who).send(mirror, { ...body, signature });
}

/** A holder uploads files that it never uses. They race for one record of usage, outside any mailbox. */
async function litter({ world, dice, agents, mission }) {
  const holder = castAs(mission.roles.find(isAtWork).tenures.at(-1).agent);
  world.reach.note("uploads at once");
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, async () => {
    const parcel = new OutgoingFiles();
    await parcel.add({ name: "spare.md", bytes: utf8(`spare ${dice.below(9999)}`), public: [] });
    await attempt(() => agents.get(holder).upload(mission.id, parcel));
  }));
}

async function remove({ dice, agents, mirror }) {
  const { author, file } = dice.pick(await filesOfEvents(mirror.chain.events, mirror.read));
  await agents.get(castAs(author))?.remove(mirror.id, file.digest);
}

function castAs(id) {
  return story.CAST.find(({ agent }) => agent === id);
}

function isAtWork({ state }) {
  return state.status === "working";
}
