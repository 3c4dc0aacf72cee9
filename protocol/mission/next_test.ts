import assert from "node:assert/strict";
import * as fc from "fast-check";
import {
  abandon,
  accept,
  apply,
  ATTESTED,
  bound,
  cancel,
  CAST,
  claim,
  critic,
  DAY,
  decline,
  fail,
  given,
  grant,
  hall,
  HOUR,
  intend,
  JUDGED,
  MINUTE,
  outage,
  pass,
  posted,
  propose,
  RECOMPUTED,
  record,
  release,
  requester,
  role,
  say,
  scout,
  scribe,
  select,
  settle,
  settledBy,
  START,
  submit,
  timeUp,
  unwind,
  wait,
  withdraw,
} from "../../tests/support/story.ts";
import { GuildError } from "../errors.ts";
import { Effect } from "../settlement/statement.ts";
import { ENDINGS, Fact, Leaving, RoleEnd } from "./facts.ts";
import { nextSteps } from "./next.ts";
import { draftOf, nextDeadline } from "./state.ts";

const NAMES = ["clean", "report"];
const rules = fc.subarray([RECOMPUTED, ATTESTED, { ...JUDGED, by: critic.agent }], {
  minLength: 1,
});
const missions = fc.record({
  select: fc.constantFrom("first", "best", "pick"),
  helpers: fc.constantFrom("anyone", "owned"),
  party: fc.constantFrom({}, { min: 2 }, { max: 1 }),
  presign: fc.boolean(),
  attempts: fc.integer({ min: 1, max: 2 }),
  replacements: fc.integer({ min: 0, max: 2 }),
  roles: fc.tuple(rules, rules, fc.subarray(["clean"])).map(([first, second, after]) => (
    { ...role("clean", first), ...role("report", second, { after }) }
  )),
  plan: fc.subarray(["book", "deploy", "send"]),
}).map(({ plan, ...fields }) => plan.length > 1 ? { ...fields, ...settledBy(...plan) } : fields);

/** `cancel` is listed even while a coordinator's lease makes it wait. */
const leaseOver = (story) =>
  story.at(Math.max(story.now, story.mission.settling?.lease?.until ?? 0));

/** Every command that `who` might try, as [step, weight in the walk, move]. */
function* attempts(story, who) {
  yield ["withdraw", 1, withdraw(who)];
  for (const other of CAST) yield ["decline", 1, decline(other, who)];
  yield ["accept", 60, accept(who)];
  yield ["propose", 2, propose(who, { workMs: HOUR + story.mission.used.rounds })];
  yield ["say", 1, say(who, "question")];
  yield ["grant", 1, grant(HOUR, undefined, who)];
  yield ["cancel", 1, [leaseOver, cancel(who)]];
  for (const coordinator of ["tab", "process"]) {
    yield ["settle", 5, settle(coordinator, who)];
    yield ["settle", 20, intend(coordinator, who)];
    yield ["settle", 5, unwind(coordinator, who)];
  }
  for (const effect of Effect.options) yield ["settle", 30, record(effect, who)];
  for (const name of NAMES) {
    yield [`apply ${name}`, 6, apply(who, name)];
    yield [`submit ${name}`, 40, submit(who, name)];
    yield [`verdict ${name}`, 40, pass(who, name)];
    yield [`verdict ${name}`, 20, fail(who, name)];
    yield [`release ${name}`, 3, release(who, name)];
    yield [`claim ${name}`, 15, claim(who, name)];
  }
  if (story.mission.stage.phase !== "recruiting" || who !== requester) {
    yield ["select", 0, select({ clean: scribe, report: scout }, who)];
    return;
  }
  for (const clean of CAST) {
    for (const report of CAST) yield ["select", 30, select({ clean, report })];
  }
}

function taken(story, beat) {
  try {
    return [story.and(beat)];
  } catch (error) {
    if (error instanceof GuildError) return [];
    throw error;
  }
}

/** The stories one command on, by weight, having checked that `nextSteps` foretold them. */
function successors(story) {
  return [...CAST, { ...hall, skills: [] }].flatMap((who) => {
    const open = [...attempts(story, who)].flatMap(([step, weight, beat]) =>
      taken(story, beat).map((next) => ({ step, weight, next }))
    );
    const listed = nextSteps(story.mission, who).map(({ action, role: name }) =>
      [action.replace(/run|review/, "verdict"), name].join(" ").trim()
    );
    assert.deepEqual(new Set(listed), new Set(open.map(({ step }) => step)));
    return open.flatMap(({ weight, next }) => Array(weight).fill(next));
  });
}

/** The receipt that silence alone leads to. */
function abandoned(story) {
  for (let waits = 0; story.mission.stage.phase !== "closed"; waits++) {
    assert.ok(waits < 20 && nextDeadline(story.mission) > story.now);
    story = story.and(timeUp());
  }
  assert.equal(nextDeadline(story.mission), undefined);
  return story.receipt;
}

Deno.test("on any walk, nextSteps is exact, silence closes, the pact holds and points are earned", () => {
  const reached = new Set();
  const dice = fc.noBias(fc.array(fc.nat(), { minLength: 30, maxLength: 30 }));
  const walk = fc.property(missions, dice, (fields, rolls) => {
    let story = given(posted(fields));
    let digest;
    for (const roll of rolls) {
      const receipt = abandoned(story);
      for (const { earned, points, status, checks, holders } of receipt.roles) {
        assert.equal(earned, checks.every((check) => check.status === "pass") ? points : 0);
        const isGuarded = story.mission.guard && fields.helpers === "anyone";
        const counted = holders.filter(({ owner }) => owner || !isGuarded);
        assert.ok(counted.length <= fields.replacements + 1);
        assert.ok(holders.every((holder) => holder.attempts <= fields.attempts));
        for (const word of [status, ...holders.map(({ left }) => left)]) reached.add(word);
      }
      reached.add(receipt.ending);
      if (story.mission.roles.length > 0) digest ??= draftOf(story.mission).digest;
      if (digest) assert.equal(receipt.pact.digest, digest);

      const next = successors(story);
      if (story.mission.stage.phase === "closed") break;
      const ripe = fields.select === "best" && story.mission.applicants.length > 2 && !story.party;
      next.push(...Array(ripe ? 60 : 3).fill(story.and(timeUp())));
      next.push(...taken(story, [wait(MINUTE), outage(story.now, story.now + MINUTE)]));
      next.push(story.and(abandon()));
      story = next[roll % next.length];
      for (const { type } of story.facts) reached.add(type);
    }
  });
  fc.assert(walk, { seed: 7, numRuns: 60, endOnFailure: true });

  const facts = Fact.options.map(({ shape }) => shape.type.value).filter((type) =>
    type !== "posted"
  );
  const everything = [...facts, ...RoleEnd.options, ...Leaving.options, ...Object.keys(ENDINGS)];
  assert.deepEqual(everything.filter((word) => !reached.has(word)), []);
});

Deno.test("duties come first, with their deadline", () => {
  assert.deepEqual(nextSteps(given(bound()).mission, scribe)[0], {
    action: "submit",
    role: "clean",
    duty: true,
    deadline: START + DAY,
  });
});
