import assert from "node:assert/strict";
import {
  accept,
  altered,
  apply,
  ATTESTED,
  cancel,
  character,
  critic,
  DAY,
  given,
  hall,
  HOUR,
  JUDGED,
  PAIR,
  pass,
  posted,
  propose,
  requester,
  role,
  say,
  scout,
  scribe,
  select,
  sibling,
  submit,
  times,
  timeUp,
  warden,
  withdraw,
} from "../../tests/support/story.ts";
import { LIMITS } from "../limits.ts";
import { draftOf, nextDeadline } from "./state.ts";

const signing = [posted(), apply(scribe)];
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
