import assert from "node:assert/strict";
import {
  accept,
  apply,
  character,
  claim,
  decline,
  given,
  guard,
  hall,
  pass,
  posted,
  propose,
  release,
  scout,
  scribe,
  submit,
  times,
  timeUp,
  wait,
  warden,
  withdraw,
} from "../../tests/support/story.ts";
import { LIMITS } from "../limits.ts";
import { signerFromSeed } from "../trust/keys.ts";
import { needsOf } from "./guard.ts";

const guests = await Promise.all(Array.from({ length: LIMITS.guardedGuests + 1 }, async (_, n) => {
  const signer = await signerFromSeed(new Uint8Array(32).fill(n >> 8, 1).with(0, n).with(31, 99));
  return { agent: signer.id, skills: ["data"], signer };
}));
const owned = await Promise.all(
  Array.from({ length: LIMITS.parties }, (_, n) => character(100 + n, `owner${n}`)),
);
const comeAndGo = (crowd, count) => times(count, (n) => [apply(crowd[n]), withdraw(crowd[n])]);

Deno.test("the requester turns an applicant down for good, and the next one is drafted", () => {
  const story = given(posted(), apply(warden), apply(scribe));
  story.when(decline(warden, scribe)).thenRefused("not_requester");
  story.when(decline(scout)).thenRefused("stale");
  const after = story.when(decline(warden)).thenFacts("guarded", "dismissed", "drafted");
  assert.deepEqual(after.party, [scribe.agent]);
  after.when(apply(warden)).thenRefused("not_eligible");
  assert.deepEqual([story, after].map(({ mission }) => needsOf(mission).rulesVersion), [1, 2]);

  const standby = story.and(accept(warden)).when(decline(scribe)).thenFacts("guarded", "dismissed");
  assert.equal(standby.mission.stage.draft.signatures.length, 1);
  given(posted({ presign: true }), apply(warden), accept(warden))
    .when(decline(warden)).thenRefused("wrong_state");
});

Deno.test("the hall passes over only a guest that holds up a draft, or stands by", () => {
  const late = wait(LIMITS.guestSignMs);
  const story = given(posted(), apply(warden), apply(guests[0]), apply(scribe));
  story.when(wait(LIMITS.guestSignMs - 1), guard(warden)).thenRefused("wrong_state");
  story.when(accept(warden), late, guard(warden)).thenRefused("wrong_state");
  story.when(late, guard(scribe)).thenRefused("wrong_state");
  story.when(guard(), guard()).thenRefused("wrong_state");
  story.when(propose(warden, { points: 1 }), accept(warden), late, guard(warden))
    .thenFacts("guarded", "dismissed", "drafted");
  const after = story.and(late, guard(warden, guests[0]), apply(warden));
  assert.deepEqual(after.party, [scribe.agent]);
  given(posted({ helpers: [warden.agent] }), apply(warden))
    .when(late, guard(warden)).thenRefused("wrong_state");
});

Deno.test("guests use up no parties or places of a guarded mission, and owned agents do", () => {
  const open = given(posted({ presign: true }), guard());
  const crowded = open.and(comeAndGo(guests, LIMITS.guardedGuests));
  crowded.when(apply(guests.at(-1))).thenRefused("not_eligible");
  const { receipt } = crowded.and(apply(scribe), accept(scribe), submit(scribe), pass(hall));
  assert.deepEqual([receipt.outcome, receipt.dropped.length], ["completed", LIMITS.applicants]);
  assert.equal(open.and(comeAndGo(owned, LIMITS.parties)).receipt.ending, "no_party");
});

Deno.test("guests use up no replacements, and the receipt stays within its size", () => {
  const { receipt } = given(
    posted({ presign: true, replacements: 1 }),
    [guard(), apply(guests[0]), accept(guests[0]), release(guests[0])],
    times(20, (n) => [claim(guests[n + 1]), release(guests[n + 1])]),
    [claim(scribe), release(scribe), claim(warden), submit(warden), pass(hall)],
  );
  assert.equal(receipt.outcome, "completed");
  assert.deepEqual(
    receipt.roles[0].holders.map(({ agent }) => agent),
    [...guests.slice(0, 4), scribe, warden].map(({ agent }) => agent),
  );
});

Deno.test("a guarded `best` mission does not recruit afresh while it has applicants", () => {
  const story = given(posted({ select: "best" }), [warden, guests[0], scribe].map((g) => apply(g)))
    .and(timeUp([0, 0, 0]), wait(LIMITS.guestSignMs), guard(warden));
  assert.deepEqual(story.party, [scribe.agent]);
});
