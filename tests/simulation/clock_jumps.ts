import assert from "node:assert/strict";
import { nextDeadline } from "../../protocol/mission/state.ts";
import { DAY, HOUR, START } from "../support/story.ts";

/** The most that an instance's clock is off when it has not jumped. */
export const MOST_SKEW_MS = 3000;
/** A little less than a jump must last before a hall follows it. */
const NEARLY_HELD_MS = 55_000;

/** One process's date is far off for some seconds. It must say so, and keep its time. */
export async function jumpBriefly({ world, processes }, place) {
  const process = processes[place];
  const time = async () => (await process.instance.door("local").query("hall.get", {})).now;
  const [before, logged] = [await time(), process.jumpsLogged];
  process.jumpMs = world.dice.pick([HOUR, -HOUR, 365 * DAY]);
  // A lasting jump may be followed at this very moment.
  if (world.dateAheadMs === 0) {
    assert.equal(await time(), before, "a hall took a jump for the time");
  }
  await world.sleep(world.dice.pick([500, 4000]));
  await time();
  assert.ok(process.jumpsLogged > logged, "a jump was not logged");
  process.jumpMs = 0;
}

/**
 * The date of the machine moves for good. The instances that run follow it some seconds from the
 * end of this, and one that starts takes it at once, so for a while they may disagree.
 */
export async function jumpForGood(world) {
  world.dateAheadMs = world.dice.pick([HOUR, HOUR, -HOUR]);
  world.reach.note(`lasting jump ${world.dateAheadMs > 0 ? "ahead" : "back"}`);
  await world.sleep(NEARLY_HELD_MS);
}

/** Throws if an event, stored at `storedAt` by the world's clock, shows a jump that it must not. */
export function expectTrueTime({ before, body, facts, at }, storedAt, { dateAheadMs, reach }) {
  const latest = storedAt + MOST_SKEW_MS;
  assert.ok(at <= latest + Math.max(0, dateAheadMs), "an event has the date of a brief jump");
  if (facts.some(({ type, from, to }) => type === "paused" && to - from > HOUR / 2)) {
    assert.notEqual(dateAheadMs, 0, "a brief jump moved a deadline");
    reach.note("jump taken as an outage");
  }
  // After the storms, hours do pass.
  if (body.type !== "deadline" || storedAt > START + HOUR / 2) return;
  const until = nextDeadline(before);
  assert.ok(until <= latest || at - until < HOUR / 2, "a jump made a deadline pass");
}
