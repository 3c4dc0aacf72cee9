import assert from "node:assert/strict";
import { Mailboxes } from "./mailbox.ts";

function actors() {
  const clock = { now: 0 };
  return {
    clock,
    boxes: new Mailboxes(() => Promise.resolve([]), () => clock.now),
    eligibility: Promise.withResolvers(),
  };
}

Deno.test("an actor takes its tasks in order, and holds up no other", async () => {
  const { boxes, eligibility } = actors();
  boxes.run("a", async (seen) => seen.push(await eligibility.promise));
  const second = boxes.run("a", (seen) => [...seen, "second"]);
  assert.deepEqual(await boxes.run("b", (seen) => seen), []);
  eligibility.resolve("first");
  assert.deepEqual(await second, ["first", "second"]);
});

Deno.test("a failure to wake, or of a task, is its caller's alone", async () => {
  let wakes = 0;
  const boxes = new Mailboxes(
    () => ++wakes === 1 ? Promise.reject("asleep") : Promise.resolve(wakes),
    () => 0,
  );
  const tasks = [(state) => state, () => Promise.reject("broken"), (state) => state];
  const results = await Promise.allSettled(tasks.map((task) => boxes.run("a", task)));
  assert.deepEqual(results.map(({ value, reason }) => value ?? reason), ["asleep", "broken", 2]);
});

Deno.test("an idle actor sleeps and wakes afresh, and a busy one stays", async () => {
  const { clock, boxes, eligibility } = actors();
  boxes.run("busy", () => eligibility.promise);
  await boxes.run("idle", (seen) => seen.push(1));
  boxes.rest();
  assert.equal(boxes.awake, 2);
  clock.now = 3_600_000;
  boxes.rest();
  assert.equal(boxes.awake, 1);
  assert.deepEqual(await boxes.run("idle", (seen) => seen), []);
  eligibility.resolve();
  await boxes.drained();
});

Deno.test("a full mailbox refuses until it drains, and only so many stay awake", async () => {
  const { boxes, eligibility } = actors();
  for (let n = 0; n < 256; n++) boxes.run("a", () => eligibility.promise);
  await assert.rejects(boxes.run("a", () => 1), { code: "busy" });
  for (let n = 0; n < 2100; n++) await boxes.run(n, () => 1);
  assert.equal(boxes.awake, 2000);
  eligibility.resolve();
  await boxes.drained();
  assert.equal(await boxes.run("a", () => 1), 1);
});

Deno.test("the least used sleep while states weigh too much, unless they are in steady use", async () => {
  const clock = { now: 0 };
  const boxes = new Mailboxes(
    () => Promise.resolve({ mib: 0 }),
    () => clock.now,
    ({ mib }) => mib << 20,
  );
  const grow = (id) => boxes.run(id, (state) => state.mib += 30);
  for (const id of ["a", "b", "c", "d"]) await grow(id);
  assert.equal(boxes.awake, 4);
  clock.now = 1000;
  boxes.rest();
  assert.equal(boxes.awake, 2);
  assert.deepEqual([await grow("d"), boxes.awake, await grow("c")], [60, 1, 30]);
});

Deno.test("an actor whose state is final sleeps once it is out of use", async () => {
  const clock = { now: 0 };
  const boxes = new Mailboxes(
    (id) => Promise.resolve(id),
    () => clock.now,
    undefined,
    (id) => id > 0,
  );
  for (const id of [0, 1, 2]) await boxes.run(id, () => {});
  const awakeAt = (now) => (clock.now = now, boxes.rest(), boxes.awake);
  assert.equal(awakeAt(500), 3);
  await boxes.run(1, () => {});
  assert.deepEqual([awakeAt(1000), awakeAt(1500), awakeAt(59_000)], [2, 1, 1]);
});
