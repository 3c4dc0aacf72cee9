import assert from "node:assert/strict";
import { outcomeOf, turnsOf } from "../../protocol/settlement/journal.ts";
import { fileOf } from "../support/story.ts";
import { errand, FAULTS, play } from "./world.ts";

// Once it is ordered, a plan is only a row of kinds, and `guarantee_test.ts` shows that these 45 rows
// are all that four steps can give. Each is searched, not sampled: every fault at every turn, and
// every second fault at every turn after it. States that are alike are played once. The process
// also dies between any two turns, which counts as no fault.

const MOST_FAULTS = Number(Deno.env.get("GUILDHALL_TEST_FAULTS") ?? 2);
const ALL_FAULTS = Object.values(FAULTS).flat();

const undoable = (length) =>
  length === 0 ? [""] : undoable(length - 1).flatMap((row) => [`${row}r`, `${row}c`]);
const PLANS = [1, 2, 3, 4].flatMap((length) => [
  ...undoable(length),
  ...undoable(length - 1).map((row) => `${row}i`),
]);

const isClosed = ({ mission }) => mission.stage.phase === "closed";
const journalOf = ({ mission }) => mission.settling.journal;
const realOf = (world) => journalOf(world).entries.map(({ step }) => world.real[step.name]);
const isLive = (world, name) => world.real[name] === "held" && world.until[name] > world.now;

/** What the outcome claims if the mission closed now, against what is really so at the site. */
function expectHonest(world) {
  const outcome = outcomeOf(journalOf(world));
  const real = realOf(world);
  const isReversed = real.every((it) => [undefined, "cancelled", "compensated"].includes(it));
  const isComplete = real.every((it) => it === "confirmed" || it === "done");
  if (outcome !== "in_doubt") {
    assert.equal(outcome, isReversed ? "unwound" : isComplete ? "committed" : "partial");
  }
  const { entries, unwinding } = journalOf(world);
  const isFinal = ({ step }, index) =>
    real[index] === "confirmed" || (real[index] === "done" && step.kind === "irreversible");
  assert.ok(!(unwinding && entries.some(isFinal)), "it unwinds past the point of no return");
  if (!isClosed(world)) return;
  assert.notEqual(outcome, "in_doubt");
  assert.equal(world.mission.stage.ending === "all_accepted", outcome === "committed");
}

/**
 * All that a state's future depends on. How a step came to be reversed makes no difference. While
 * unwinding, neither does how many are, nor the kind of one that was never begun.
 */
function keyOf(world) {
  const { entries, unwinding } = journalOf(world);
  const pending = Object.values(world.store).filter((text) => text.includes('"pending"'))
    .map((text) => JSON.parse(text).input.step);
  const steps = entries.map(({ step: { name, kind }, effect, open, asked, broke }) =>
    !open && ["nothing", "cancelled", "expired", "compensated"].includes(effect) ? "reversed" : [
      [
        (asked || !unwinding) && kind,
        effect,
        open && [open.move, asked],
        broke,
        world.real[name],
        isLive(world, name),
      ],
      [pending.includes(name), world.delayed.some(({ step }) => step === name)],
    ]
  );
  return JSON.stringify([
    unwinding,
    steps.includes("reversed"),
    steps.filter((step) => !unwinding || step !== "reversed"),
  ]);
}

/** Leaves out only a fault that could change nothing in this state. */
function faultsAt(world) {
  const { entries } = journalOf(world);
  const [{ move }] = turnsOf(journalOf(world));
  return ALL_FAULTS.filter((fault) =>
    FAULTS.site.includes(fault)
      ? move !== "status"
      : !FAULTS.time.includes(fault) || entries.some(({ step }) => isLive(world, step.name))
  );
}

async function search(reached) {
  const look = (world, answer) => {
    expectHonest(world);
    if (answer) reached.answers.add(`${answer.move} ${answer.effect}`);
  };
  const seen = new Set();
  let layer = await Promise.all(
    PLANS.map(async (kinds) => ({ world: await errand(kinds), path: [kinds] })),
  );
  for (let faults = 0; faults <= MOST_FAULTS; faults++) {
    const next = [];
    for (const { world, path } of layer) {
      if (isClosed(world)) {
        const outcome = outcomeOf(journalOf(world));
        reached.outcomes.add(outcome);
        if (faults === 0) assert.equal(outcome, "committed");
        // The guarantee itself: only a site's refusal or a lapsed hold may leave it part done.
        const isExcused = path.some((it) => it === "declines" || FAULTS.time.includes(it));
        assert.ok(outcome !== "partial" || isExcused, path.join(", "));
        continue;
      }
      if (seen.has(keyOf(world))) continue;
      seen.add(keyOf(world));
      for (const fault of ["none", ...faults < MOST_FAULTS ? faultsAt(world) : []]) {
        const after = await play(world, fault, look).catch((cause) => {
          throw new Error([...path, fault].join(", "), { cause });
        });
        reached.turns++;
        reached.faults.add(fault);
        if (fault === "none") assert.notEqual(keyOf(after), keyOf(world), "it is stuck");
        (fault === "none" ? layer : next).push({ world: after, path: [...path, fault] });
      }
    }
    layer = next;
  }
  reached.states = seen.size;
}

Deno.test("every plan of up to four steps keeps the invariants, whatever goes wrong", async () => {
  const reached = {
    states: 0,
    turns: 0,
    faults: new Set(),
    outcomes: new Set(),
    answers: new Set(),
  };
  assert.equal(new Set(PLANS).size, 45);
  await search(reached);
  assert.ok(reached.states > 4500 && reached.turns > 16_000, JSON.stringify(reached));
  assert.deepEqual(reached.faults, new Set(["none", ...ALL_FAULTS]));
  assert.deepEqual(reached.outcomes, new Set(["committed", "unwound", "partial"]));
  for (
    const answer of [
      "confirm expired",
      "cancel expired",
      "confirm held",
      "compensate done",
      ...["nothing", "held", "confirmed", "cancelled", "expired", "done", "compensated"]
        .map((effect) => `status ${effect}`),
    ]
  ) assert.ok(reached.answers.has(answer), answer);
});

Deno.test("one run commits every plan though the reply to each move is lost", async () => {
  for (const kinds of PLANS) {
    const world = await play(await errand(kinds), "reply_lost", expectHonest, { whole: true });
    assert.equal(world.mission.stage.ending, "all_accepted", kinds);
  }
});

Deno.test("consent to another plan or guarantee calls no site", async () => {
  const look = () => assert.fail("Something was journalled, or called");
  for (const consent of [{ plan: fileOf("another").digest }, { guarantee: "reserved" }]) {
    await assert.rejects(play(await errand("rci"), "none", look, { consent }), { code: "stale" });
  }
});
