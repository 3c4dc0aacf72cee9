import assert from "node:assert/strict";
import {
  allSign,
  altered,
  apply,
  ATTESTED,
  bound,
  cancel,
  claim,
  critic,
  DAY,
  deadline,
  fail,
  fileOf,
  given,
  grant,
  hall,
  HOUR,
  JUDGED,
  MINUTE,
  outage,
  PAIR,
  pass,
  post,
  posted,
  RECOMPUTED,
  release,
  requester,
  role,
  roleIn,
  say,
  scout,
  scribe,
  sibling,
  START,
  submit,
  termsWith,
  times,
  timeUp,
  wait,
  warden,
} from "../../tests/support/story.ts";
import { LIMITS } from "../limits.ts";
import { nextSteps } from "./next.ts";
import { draftOf, nextDeadline } from "./state.ts";

const signing = [posted(), apply(scribe)];
const status = (story, name = "clean") => roleIn(story.mission, name).state.status;
const left = (story) => nextDeadline(story.mission) - story.now;

// Working

Deno.test("a role's clock starts when the roles before it are accepted", () => {
  const story = given(bound({ roles: PAIR }), wait(20 * HOUR), submit(scribe), wait(2 * DAY));
  story.when(submit(scout, "report")).thenRefused("wrong_state");
  assert.equal(left(story.when(pass()).thenFacts("checked", "ended", "started")), DAY);
});

Deno.test("a submission names its holder, tenure, attempt and exact outputs", () => {
  const story = given(bound());
  story.when(submit(scout)).thenRefused("not_role_holder");
  story.when(altered(submit(scribe), { tenure: 2 })).thenRefused("stale");
  story.when(submit(scribe), fail(), altered(submit(scribe), { attempt: 1 })).thenRefused("stale");
  const outputs = [{ name: "other.md", file: fileOf("x"), public: [] }];
  story.when(altered(submit(scribe), { outputs })).thenRefused("invalid_input");
  story.when(submit(scribe), submit(scribe)).thenRefused("wrong_state");
});

Deno.test("a hidden sample cannot be passed off as work", () => {
  const sealed = [{ name: "key.csv", file: fileOf("clean.md"), public: [] }];
  given(post({ ...termsWith(), sealed }), apply(scribe), allSign).when(submit(scribe)).thenRefused(
    "sealed",
  );
});

Deno.test("the clock stops during a check, and the last failed attempt is a default", () => {
  const story = given(bound(), wait(4 * HOUR), submit(scribe), wait(2 * DAY))
    .when(fail()).thenFacts("checked", "returned");
  assert.equal(left(story), 20 * HOUR);
  const { holders } = story.when(wait(HOUR), submit(scribe), fail())
    .thenFacts("checked", "returned", "vacated").and(timeUp()).receipt.roles[0];
  assert.deepEqual(holders, [{
    agent: scribe.agent,
    owner: "sue",
    attempts: 2,
    workedMs: 5 * HOUR,
    left: "attempts",
  }]);
});

Deno.test("a deadline passes at its very millisecond, and only the hall says so", () => {
  const story = given(bound(), wait(DAY - 1));
  story.when(submit(scribe)).thenFacts("submitted");
  story.when(deadline()).thenRefused("wrong_state");
  story.when(wait(1), submit(scribe)).thenRefused("overdue");
  story.when(wait(1), { ...deadline(), who: requester }).thenRefused("not_hall");
  story.when(wait(1), deadline()).thenFacts("vacated");
});

Deno.test("a replacement takes the exact role under the same pact, and the others carry on", () => {
  const start = given(
    bound({ roles: { ...role("clean"), ...role("other") } }),
    submit(scout, "other"),
  );
  const vacant = start.when(timeUp()).thenFacts("vacated");
  for (const who of [scribe, sibling, requester, critic]) {
    vacant.when(claim(who)).thenRefused("not_eligible");
  }
  vacant.when(altered(claim(warden), { pact: fileOf("x").digest })).thenRefused("stale");
  vacant.when(altered(claim(warden), { tenure: 3 })).thenRefused("stale");
  const story = vacant.when(claim(warden)).thenFacts("claimed", "started");
  assert.equal(left(story), DAY);
  story.when(claim(scout)).thenRefused("wrong_state");
  story.when(submit(scribe)).thenRefused("not_role_holder");
  const { pact, roles, outcome } = story.and(pass(hall, "other"), submit(warden), pass()).receipt;
  assert.deepEqual([outcome, pact.digest], ["completed", draftOf(start.mission).digest]);
  assert.deepEqual(roles[0].holders.map(({ left }) => left), ["silent", undefined]);
});

Deno.test("a holder may release a role, except while its work is checked", () => {
  const story = given(bound({ roles: PAIR }));
  assert.equal(story.and(release(scribe)).facts[0].cause, "released");
  story.when(release(scout)).thenRefused("not_role_holder");
  story.when(submit(scribe), release(scribe)).thenRefused("wrong_state");
  story.when(release(scout, "report"), claim(warden, "report")).thenFacts("claimed");
});

Deno.test("past its replacements a role is unfilled, and blocks those after it", () => {
  const story = given(bound({ roles: PAIR, replacements: 1 }), release(scribe), claim(warden))
    .when(release(warden)).thenFacts("vacated", "ended", "ended", "closed");
  assert.deepEqual([status(story), status(story, "report")], ["unfilled", "blocked"]);
});

// Checking

const threeWays = role("clean", [{ ...JUDGED, by: critic.agent }, ATTESTED, RECOMPUTED]);

Deno.test("verdicts come in order of strength, each with the whole time", () => {
  const story = given(bound({ roles: threeWays }), submit(scribe), wait(DAY));
  story.when(pass(critic)).thenRefused("not_checker");
  story.when(pass(scribe)).thenRefused("not_checker");
  const recomputed = story.when(pass()).thenFacts("checked");
  assert.equal(left(recomputed), 3 * DAY);
  recomputed.when(pass(critic)).thenRefused("not_checker");
  recomputed.when(pass(requester), pass(critic)).thenFacts("checked", "ended", "closed");
});

Deno.test("a verdict names its submission, and cannot contradict itself", () => {
  const story = given(bound({ roles: role("clean", [ATTESTED]) }), submit(scribe));
  const good = pass(requester).body(story.mission).results[0];
  for (
    const results of [
      [{ ...good, code: "wrong" }],
      [{ ...good, ran: undefined }],
      [{ ...good, ran: { ...good.ran, exit: 1 } }],
      [good, good],
    ]
  ) story.when(altered(pass(requester), { results })).thenRefused("invalid_input");
  story.when(altered(fail(requester), { reasons: undefined })).thenRefused("invalid_input");
  const submission = roleIn(story.mission, "clean").submission.id;
  story.when(fail(requester), submit(scribe), altered(pass(requester), { submission })).thenRefused(
    "stale",
  );
});

Deno.test("rejection by opinion restores the time, and is no default", () => {
  const story = given(bound({ roles: role("clean", [RECOMPUTED, JUDGED]) }), wait(23 * HOUR))
    .and(submit(scribe), pass(), fail(requester));
  assert.equal(left(story), DAY);
  assert.equal(story.and(submit(scribe), fail()).facts.at(-1).cause, "rejected");
});

Deno.test("a check that never comes marks the checker, and not the helper", () => {
  const [record] =
    given(bound({ roles: threeWays }), submit(scribe), pass(), pass(requester), timeUp()).receipt
      .roles;
  assert.deepEqual(
    [record.status, record.earned, record.silent, record.holders[0].left],
    ["unverified", 0, [critic.agent], undefined],
  );
});

// Messages, more time, outages and cancelling

Deno.test("parties and applicants speak, and a question is the requester's duty", () => {
  given(posted()).when(say(scout)).thenRefused("not_party");
  given(bound(), release(scribe)).when(say(scribe)).thenRefused("not_party");
  const owes = ({ mission }) => nextSteps(mission, requester).some(({ duty }) => duty);
  const asked = given(bound(), say(scribe, "question"), say(scribe, "progress"));
  assert.deepEqual([owes(asked), owes(asked.and(say(requester)))], [true, false]);
});

Deno.test("one who has used up its messages can still do its work", () => {
  given(signing, apply(scout), times(LIMITS.applicantCommands, () => say(scout)))
    .when(say(scout)).thenRefused("limit_reached");
  const story = given(bound(), times(LIMITS.partyMessages, () => say(scribe)));
  story.when(say(scribe)).thenRefused("limit_reached");
  story.when(say(requester), submit(scribe)).thenFacts("submitted");
});

Deno.test("the requester grants more time, a bounded number of times", () => {
  assert.equal(left(given(posted(), grant(HOUR))), 25 * HOUR);
  const story = given(bound({ roles: PAIR }));
  assert.equal(left(story.and(grant(HOUR, "clean"))), 25 * HOUR);
  const done = story.and(grant(HOUR, "report"), submit(scribe), pass());
  assert.equal(left(done), 25 * HOUR);
  done.when(grant(HOUR, "clean")).thenRefused("wrong_state");
  story.when(grant(HOUR, "clean", scribe)).thenRefused("not_requester");
  story.when(times(LIMITS.grants, () => grant(MINUTE)), grant(MINUTE)).thenRefused("limit_reached");
});

Deno.test("time granted to a check outlasts the handing on to the next checker", () => {
  const story = given(
    bound({ roles: threeWays }),
    submit(scribe),
    grant(10 * DAY, "clean"),
    pass(),
  );
  assert.equal(left(story), 13 * DAY);
});

Deno.test("an outage gives back the time that it took, once", () => {
  const away = outage(START + 20 * HOUR, START + 30 * HOUR);
  const story = given(bound(), wait(30 * HOUR)).when(away).thenFacts("paused");
  assert.equal(left(story), 4 * HOUR);
  story.when(away).thenRefused("wrong_state");
  assert.equal(story.and(submit(scribe), pass()).receipt.outageMs, 10 * HOUR);
  given(bound()).when({ ...away, who: requester }).thenRefused("not_hall");
});

Deno.test("an outage moves nothing that was over before it, began after it or is yet to come", () => {
  given(bound(), wait(3 * DAY)).when(outage(START + DAY, START + 2 * DAY)).thenRefused(
    "wrong_state",
  );
  given(posted(), wait(2 * HOUR), apply(scribe)).when(outage(START, START + HOUR)).thenRefused(
    "wrong_state",
  );
  given(bound()).when(outage(START + 1, START + HOUR)).thenRefused("wrong_state");
});

Deno.test("outages are capped, each and in all", () => {
  const long = (story) => story.and(wait(LIMITS.outageMs), outage(story.now, story.now + 99 * DAY));
  assert.equal(given(bound(), long).mission.used.outageMs, LIMITS.outageMs);
  const story = given(
    bound(),
    times(Math.ceil(LIMITS.missionOutageMs / LIMITS.outageMs), () => long),
  );
  assert.equal(nextDeadline(story.mission), START + DAY + LIMITS.missionOutageMs);
  story.when(long).thenRefused("wrong_state");
});

Deno.test("cancelling before delivery closes at once, with no mark on anyone", () => {
  given(bound()).when(cancel(scribe)).thenRefused("not_requester");
  const [record] =
    given(bound()).when(cancel()).thenFacts("cancelled", "ended", "closed").receipt.roles;
  assert.deepEqual([record.status, record.earned, record.holders[0].left], [
    "cancelled",
    0,
    undefined,
  ]);
});

Deno.test("cancelling after delivery takes no credit from work that passes", () => {
  const story = given(bound({ roles: PAIR }), submit(scribe)).when(cancel()).thenFacts(
    "cancelled",
    "ended",
  );
  story.when(cancel()).thenRefused("wrong_state");
  const earned = ({ receipt }) => [receipt.outcome, ...receipt.roles.map((each) => each.earned)];
  assert.deepEqual(earned(story.and(pass())), ["cancelled", 50, 0]);
  assert.deepEqual(earned(story.and(fail())), ["cancelled", 0, 0]);
});
