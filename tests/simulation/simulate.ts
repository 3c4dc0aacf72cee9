import { sign, verify } from "../../protocol/trust/signing.ts";
import { CAST, hall, HOUR, requester, scribe, sibling, site } from "../support/story.ts";
import { jumpBriefly, jumpForGood } from "./clock_jumps.ts";
import { attempt, Cluster } from "./cluster.ts";
import { GUESTS, GuestsPlay } from "./guests.ts";
import { ModelKv } from "./model_kv.ts";
import { enterCast, Play } from "./players.ts";
import { plotsOf } from "./plots.ts";
import { expectRebuildable, expectSettled } from "./reckoning.ts";
import { Storage } from "./storage.ts";
import { World } from "./world.ts";

const MISSIONS = 6;
/** The share of seeds with one more mission, which misbehaving guests besiege. */
const GUESTS_SHARE = 0.35;
const TURNS_AT_ONCE = 2;
const PLACES = [0, 1];
/** More than the deadlines that any of these missions can have left, a guest's draft being one each. */
const SILENT_ROUNDS = 64;

/**
 * Runs one seed's hall: two storms of faults, and then silence until every mission should have
 * ended. Gives the trace, or throws an error that has it. `model` stands in for the real KV.
 */
export async function simulate(seed, reach, { model = false } = {}) {
  await vetKeys();
  using kv = model ? new ModelKv() : await Deno.openKv(":memory:");
  const world = new World(seed, reach);
  try {
    await world.run(() => live(world, new Cluster(world, new Storage(world, kv))));
    return world.trace;
  } catch (cause) {
    const message = `${cause.message.split("\n")[0]}\n` +
      `Replay it: deno task simulate --seed ${seed} --trace`;
    throw Object.assign(new Error(message, { cause }), { trace: world.trace });
  }
}

/** A key's first use imports it on another thread, so that is done before the world starts. */
async function vetKeys() {
  for (const { signer } of [...CAST, ...GUESTS, hall, site]) {
    await verify(signer.id, "outage", await sign(signer, "outage", {}));
  }
}

async function live(world, cluster) {
  const startBoth = () => Promise.all(PLACES.map((place) => cluster.start(place)));
  await startBoth();
  const { agents, bearers } = await enterCast(cluster);
  cluster.storage.intercept = (signer) => overtake(world, cluster, bearers, signer);
  const plays = plotsOf(world.dice, MISSIONS).map((plot) => new Play(world, agents, plot));
  if (world.dice.chance(GUESTS_SHARE)) {
    plays.push(await GuestsPlay.enter(world, cluster, agents.get(requester)));
  }
  if (world.dice.chance(0.15)) await jumpForGood(world);
  world.calm = false;
  // A batch's first task goes ahead, so that the others can find its input at the hall.
  if (plays[0].plot.file.batch) await plays[0].post();
  await Promise.all(plays.slice(plays[0].plot.file.batch ? 1 : 0).map((play) => play.post()));

  // The first storm is cut short, so that there are open missions to rebuild.
  await storm(world, cluster, plays, 2000 + world.dice.below(8000));
  await expectRebuildable(cluster, await cluster.start(0, false));
  await cluster.stop(0);
  await startBoth();
  await storm(world, cluster, plays, 20_000);

  const instance = await cluster.start(0, false);
  await expectRebuildable(cluster, instance);
  for (let round = 0; round < SILENT_ROUNDS; round++) {
    await world.sleep(HOUR);
    await instance.settle();
    if ((await cluster.storage.entries("timer")).length === 0) break;
  }
  await expectSettled(cluster, instance);
  await expectRebuildable(cluster, instance);
  world.log((await instance.door("local").query("log.checkpoint", {})).checkpoint);
}

/** Agents act while everything fails. It ends with both instances stopped and nothing under way. */
async function storm(world, cluster, plays, lengthMs) {
  const until = world.now + lengthMs;
  const repeat = async (pauseMs, act, isOver) => {
    while (world.now < until && !isOver()) {
      await world.sleep(world.dice.below(2 * pauseMs));
      await act();
    }
  };
  world.calm = false;
  await Promise.all([
    ...plays.flatMap((play) =>
      Array.from({ length: TURNS_AT_ONCE }, () => repeat(500, () => play.turn(), () => play.isOver))
    ),
    repeat(2000, () => upset(world, cluster), () => plays.every((play) => play.isOver)),
  ]);
  world.calm = true;
  await Promise.all(PLACES.map((place) => cluster.stop(place)));
  await cluster.drain();
}

async function upset(world, cluster) {
  const { dice, now } = world;
  const place = dice.pick(PLACES);
  if (world.strikes("crash", 0.25)) {
    cluster.kill(place);
    await world.sleep(dice.below(1000));
    await cluster.start(place);
  } else if (world.strikes("orderly restart", 0.1)) {
    await cluster.stop(place);
    await cluster.start(place);
  } else if (world.strikes("crash of both", 0.05)) {
    for (const each of PLACES) cluster.kill(each);
    await world.sleep(4000);
    for (const each of PLACES) await cluster.start(each);
  } else if (world.strikes("brief jump", 0.2)) {
    await jumpBriefly(cluster, place);
  } else if (world.strikes("declared outage", 0.1)) {
    const outage = await sign(hall.signer, "outage", { from: now - 2000, to: now });
    await attempt(() => cluster.send("outage.declare", { outage }));
  }
}

/** Left to chance, a revocation would hardly ever fall between a command's checks and its commit. */
async function overtake(world, cluster, bearers, signer) {
  const who = [scribe, sibling].find(({ agent }) => agent === signer);
  if (!who || !world.strikes("revocation during a commit", 0.04)) return;
  world.spawn(attempt(() => cluster.revoke(signer, bearers.get(who))));
  await world.sleep(500);
}
