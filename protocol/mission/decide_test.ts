import assert from "node:assert/strict";
import {
  accept,
  allSign,
  altered,
  apply,
  ATTESTED,
  bound,
  cancel,
  character,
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
  propose,
  RECOMPUTED,
  release,
  requester,
  role,
  roleIn,
  say,
  scout,
  scribe,
  select,
  sibling,
  START,
  submit,
  termsWith,
  times,
  timeUp,
  wait,
  warden,
  withdraw,
} from "../../tests/support/story.ts";
import { LIMITS } from "../limits.ts";
import { nextSteps } from "./next.ts";
import { draftOf, nextDeadline } from "./state.ts";

const signing = [posted(), apply(scribe)];
const status = (story, name = "clean") => roleIn(story.mission, name).state.status;
const left = (story) => nextDeadline(story.mission) - story.now;
const crowd = await Promise.all(
  Array.from({ length: LIMITS.applicants }, (_, n) => character(100 + n)),
);

// Posting and recruiting

Deno.test("the plain road is post, apply, accept, submit", () => {
  given(posted())
    .when(apply(scribe)).thenFacts("applied", "drafted")
    .when(accept(scribe)).thenFacts("signed")
    .when(accept(requester)).thenFacts("signed", "bound", "started")
    .when(submit(scribe)).thenFacts("submitted")
    .when(pass()).thenFacts("checked", "ended", "closed")
    .when(say(requester)).thenRefused("wrong_state");
});

Deno.test("a mission is opened once, by the signer that its id follows from", () => {
  given().when(apply(scribe)).thenRefused("not_found");
  given(posted()).when(posted()).thenRefused("wrong_state");
  given().when({ ...posted(), who: scout }).thenRefused("invalid_input");
});

Deno.test("the hall cannot be named as a reviewer or runner", () => {
  for (const rule of [{ ...JUDGED, by: hall.agent }, { ...ATTESTED, runner: hall.agent }]) {
    given().when(posted({ roles: role("clean", [rule]) })).thenRefused("invalid_input");
  }
});

Deno.test("only those whom the terms allow may apply", () => {
  given(posted()).when(apply(requester)).thenRefused("not_eligible");
  given(posted()).when(apply(critic)).thenRefused("not_eligible");
  given(posted()).when(apply(scribe, "claen")).thenRefused("not_found");
  given(posted({ helpers: "owned" })).when(apply(warden)).thenRefused("not_eligible");
  given(posted({ roles: role("clean", [{ ...JUDGED, by: scout.agent }]) }))
    .when(apply(scout)).thenRefused("not_eligible");
  given(posted({ helpers: ["sue", warden.agent] }), apply(sibling), apply(warden))
    .when(apply(scout)).thenRefused("not_eligible");
});

Deno.test("first drafts as soon as the roles are covered within the party's bounds", () => {
  const both = (who) => apply(who, "clean", "report");
  assert.deepEqual(given(posted({ roles: PAIR }), both(scribe)).party, [
    scribe.agent,
    scribe.agent,
  ]);
  const two = given(posted({ roles: PAIR, party: { min: 2 } })).when(both(scribe)).thenFacts(
    "applied",
  );
  assert.deepEqual(two.and(apply(scout)).party, [scout.agent, scribe.agent]);
  const one = given(posted({ roles: PAIR, party: { max: 1 } }), apply(scribe))
    .when(apply(scout, "report")).thenFacts("applied");
  assert.deepEqual(one.and(both(warden)).party, [warden.agent, warden.agent]);
});

Deno.test("best goes by standing when recruiting ends, and by order on a tie", () => {
  const story = given(posted({ select: "best" }), apply(scribe), apply(scout), apply(warden));
  assert.equal(story.party, undefined);
  assert.deepEqual(story.and(timeUp([1, 5, 5])).party, [scout.agent]);
  assert.deepEqual(story.and(apply(scribe), timeUp()).party, [scribe.agent]);
  assert.deepEqual(story.and(withdraw(scribe), timeUp()).party, [scout.agent]);
  story.when(timeUp([1])).thenRefused("invalid_input");
});

Deno.test("pick lets the requester choose among those who applied", () => {
  const story = given(
    posted({ select: "pick", roles: PAIR, party: { min: 2 } }),
    apply(scribe, "clean", "report"),
    apply(scout, "report"),
  );
  const party = { report: scout, clean: scribe };
  assert.deepEqual(story.and(select(party)).party, [scribe.agent, scout.agent]);
  story.when(select(party, scribe)).thenRefused("not_requester");
  story.when(select({ clean: scout, report: scribe })).thenRefused("invalid_input");
  story.when(select({ clean: scribe, report: scribe })).thenRefused("invalid_input");
  story.when(select({ clean: scribe })).thenRefused("invalid_input");
  given(posted({ select: "best" }), apply(scribe)).when(select({ clean: scribe })).thenRefused(
    "wrong_state",
  );
});

Deno.test("applicants and their applications are bounded", () => {
  const open = given(posted({ select: "pick" }));
  open.and(crowd.map((who) => apply(who)), apply(crowd[0])).when(apply(scribe)).thenRefused(
    "limit_reached",
  );
  open.and(times(LIMITS.applicantCommands, () => apply(scribe))).when(apply(scribe)).thenRefused(
    "limit_reached",
  );
});

// Signing

Deno.test("only the party signs, and each once", () => {
  given(signing, apply(scout)).when(accept(scout)).thenRefused("not_party");
  given(signing, accept(scribe)).when(accept(scribe)).thenRefused("wrong_state");
  given(signing).when(apply(scribe)).thenRefused("wrong_state");
});

Deno.test("a counter voids signatures, and its points and time are the ones that bind", () => {
  const before = given(signing, accept(requester));
  const countered = before.and(propose(scribe, { points: 70, workMs: HOUR }));
  countered.when(altered(accept(scribe), { pact: draftOf(before.mission).digest })).thenRefused(
    "stale",
  );
  const story = countered.when(accept(scribe)).thenFacts("signed").and(accept(requester));
  assert.equal(left(story), HOUR);
  const { roles, pact } = story.and(submit(scribe), pass()).receipt;
  assert.deepEqual([roles[0].earned, pact.round], [70, 2]);
});

Deno.test("a counter keeps the party and the cap, and changes something", () => {
  const story = given(signing, apply(scout));
  for (const change of [{ helper: scout.agent }, { points: 101 }, {}]) {
    story.when(propose(scribe, change)).thenRefused("invalid_input");
  }
  story.when(propose(scout, { points: 1 })).thenRefused("not_party");
});

Deno.test("a counter cannot give a role to the one who checks it", () => {
  const roles = { ...role("clean", [{ ...JUDGED, by: scout.agent }]), ...role("report") };
  given(posted({ roles }), apply(scribe), apply(scout, "report"))
    .when(propose(scout, { helper: scout.agent }, { helper: scribe.agent })).thenRefused(
      "not_eligible",
    );
});

Deno.test("counters are bounded for each party", () => {
  const story = given(signing, times(LIMITS.counters, (points) => propose(scribe, { points })));
  story.when(propose(requester, { points: 99 })).thenRefused("limit_reached");
  story.when(withdraw(scribe), apply(scout), propose(scout, { points: 9 })).thenFacts("drafted");
});

Deno.test("a presign binds the posted terms and no others", () => {
  const story = given(posted({ presign: true }), apply(scribe));
  assert.equal(story.and(accept(scribe), submit(scribe), pass()).receipt.pact.presigned, true);
  const countered = story.when(propose(scribe, { workMs: 2 * DAY }), accept(scribe)).thenFacts(
    "signed",
  );
  assert.equal(countered.and(accept(requester), cancel()).receipt.pact.presigned, false);
  assert.deepEqual(countered.and(timeUp()).facts, [{ type: "dropped", agents: [scribe.agent] }]);
});

Deno.test("a helper that does not sign is dropped for good, and the next is drafted", () => {
  const story = given(signing, apply(scout), accept(requester)).when(timeUp()).thenFacts(
    "dropped",
    "drafted",
  );
  assert.deepEqual(story.party, [scout.agent]);
  story.when(apply(scribe)).thenRefused("not_eligible");
  assert.equal(left(story.when(withdraw(scout)).thenFacts("dropped")), DAY);
});

Deno.test("a mission expires once too many parties have fallen apart", () => {
  const story = given(
    posted(),
    times(LIMITS.parties, (n) => [apply(crowd[n]), withdraw(crowd[n])]),
  );
  assert.deepEqual([story.receipt.ending, story.receipt.dropped.length], [
    "no_party",
    LIMITS.parties,
  ]);
});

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
