import assert from "node:assert/strict";
import * as fc from "fast-check";
import { cellsOf } from "../../components/mission/graph.tsx";
import { floorPlanOf, placesOf } from "../../components/scene/floor_plan.ts";
import { sceneAt } from "../../components/scene/scene.ts";
import { scriptOf } from "../../components/scene/script.ts";
import { GuildError } from "../../protocol/errors.ts";
import { LIMITS } from "../../protocol/limits.ts";
import { ENDINGS } from "../../protocol/mission/facts.ts";
import { removedPosting } from "../../protocol/mission/posting.ts";
import { viewOf } from "../../protocol/mission/view.ts";
import * as s from "../support/story.ts";

const HELPERS = [s.scout, s.scribe, s.warden];
const ROLES = ["clean", "report"];

const MOVES = [
  ...HELPERS.flatMap((
    who,
  ) => [...ROLES.map((role) => s.apply(who, role)), s.withdraw(who), s.accept(who), s.say(who)]),
  ...HELPERS.flatMap((who) =>
    ROLES.flatMap((role) => [s.submit(who, role), s.claim(who, role), s.release(who, role)])
  ),
  ...ROLES.flatMap((role) => [s.pass(s.hall, role), s.fail(s.hall, role), s.pass(s.hall, role)]),
  ...HELPERS.map((who) => s.propose(who, { points: 10 })),
  s.allSign,
  s.allSign,
  s.grant(s.HOUR),
];
/** These can close a mission at once, so they come only now and then. */
const ENDERS = [s.cancel(), s.timeUp(), s.timeUp()];

/** The story after `move`, or `undefined` where the mission would refuse it. */
function tried(story, move) {
  try {
    return story.and(move);
  } catch (error) {
    // A move that names a role or a draft cannot even be written before there is one.
    if (error instanceof GuildError || error instanceof TypeError) return undefined;
    throw error;
  }
}

function viewAt(story) {
  const { mission, events } = story;
  const chain = { mission, events, head: { seq: events.length - 1 } };
  return viewOf(chain, removedPosting(mission.terms), () => Promise.resolve(undefined));
}

Deno.test("after every event, the scene agrees with the mission's own state", async () => {
  const met = new Set();
  const property = fc.asyncProperty(
    fc.array(fc.noBias(fc.nat()), { minLength: 30, maxLength: 30 }),
    async (choices) => {
      const stories = [s.given(s.posted({ roles: s.PAIR }))];
      for (const choice of choices) {
        if (stories.at(-1).mission.stage.phase === "closed") break;
        const open = (choice % 13 === 12 ? ENDERS : MOVES).flatMap((move) =>
          tried(stories.at(-1), move) ?? []
        ).filter((
          { events },
        ) => events.length > stories.at(-1).events.length);
        if (open.length > 0) stories.push(open[choice % open.length]);
      }
      const script = scriptOf(
        { ...await viewAt(stories.at(-1)), agents: {} },
        stories.at(-1).events,
      );
      for (const { fact } of script.beats) met.add(fact.type);

      for (const story of stories) {
        const view = await viewAt(story);
        const scene = sceneAt(
          script,
          script.beats.findLastIndex(({ seq }) => seq <= view.head.seq),
        );
        assert.deepEqual(
          scene.benches.map((
            { status, holder, points, verdicts },
          ) => [status, holder, points, verdicts]),
          view.roles.map((
            { status, holder, points, checks },
          ) => [status, holder, points, checks.map((check) => check.status)]),
        );
        assert.equal(scene.outcome, ENDINGS[view.ending]);
        assert.equal(scene.pact?.round, view.pact?.text.round);
        assert.deepEqual(
          scene.pact?.parties.filter((agent) => !scene.pact.signed.includes(agent)).sort(),
          view.pact?.unsigned.toSorted(),
        );
        assert.equal(
          scene.falls.length,
          view.roles.flatMap(({ tenures }) => tenures).filter(({ left }) => left).length,
        );
        if (view.status === "recruiting") {
          assert.deepEqual(
            scene.applicants,
            view.applicants.map(({ agent }) => agent),
          );
        }

        const places = placesOf(script, scene, floorPlanOf("wide", ROLES.length));
        assert.equal(new Set(places.map(({ key }) => key)).size, places.length);
      }
    },
  );
  await fc.assert(property, { numRuns: 40, seed: 7 });
  for (
    const type of [
      "dropped",
      "bound",
      "checked",
      "cancelled",
      "returned",
      "vacated",
      "claimed",
      "ended",
      "closed",
    ]
  ) {
    assert.ok(met.has(type), type);
  }
});

Deno.test("any number of roles has seats inside the picture, and apart", () => {
  for (const shape of ["wide", "tall"]) {
    for (let roles = 1; roles <= LIMITS.roles; roles++) {
      const { width, height, seats } = floorPlanOf(shape, roles);
      assert.equal(seats.length, roles + 1);
      for (const seat of seats) {
        const { x, y, scale } = seat;
        assert.ok(x - 66 * scale > 0 && x + 66 * scale < width && y + 64 * scale < height);
        const near = seats.filter((other) =>
          Math.abs(other.x - x) < 132 * scale && Math.abs(other.y - y) < 190 * scale
        );
        assert.deepEqual(near, [seat], `${shape}, ${roles}`);
      }
    }
  }
});

Deno.test("the graph puts a role after all that it waits for, in whatever order they are listed", () => {
  const after = { last: ["first", "middle"], middle: ["first"], first: [], apart: [] };
  assert.deepEqual(
    Object.fromEntries(cellsOf(Object.entries(after).map(([name, after]) => ({ name, after })))),
    {
      first: { column: 0, row: 0 },
      apart: { column: 0, row: 1 },
      middle: { column: 1, row: 0 },
      last: { column: 2, row: 0 },
    },
  );
});
