import assert from "node:assert/strict";
import {
  accept,
  apply,
  ATTESTED,
  bound,
  cancel,
  fail,
  given,
  JUDGED,
  PAIR,
  pass,
  posted,
  RECOMPUTED,
  requester,
  role,
  scribe,
  submit,
  timeUp,
} from "../../tests/support/story.ts";

const ENDINGS = [
  ["all work passes", [bound(), submit(scribe), pass()], "completed", "all_accepted", true],
  ["nobody replaces a holder", [bound(), timeUp(), timeUp()], "failed", "role_not_accepted", true],
  ["no check comes", [bound(), submit(scribe), timeUp()], "failed", "role_not_accepted", true],
  ["a cancel at work", [bound(), cancel()], "cancelled", "requester_cancelled", true],
  [
    "a cancel at signing",
    [posted(), apply(scribe), cancel()],
    "cancelled",
    "requester_cancelled",
    false,
  ],
  ["nobody applies", [posted(), timeUp()], "expired", "no_party", false],
  [
    "nobody is picked",
    [posted({ select: "pick" }), apply(scribe), timeUp()],
    "expired",
    "requester_silent",
    false,
  ],
  [
    "the requester never signs",
    [posted(), apply(scribe), accept(scribe), timeUp()],
    "expired",
    "requester_silent",
    false,
  ],
];

for (const [name, beats, outcome, ending, hasPact] of ENDINGS) {
  Deno.test(`the receipt when ${name}`, () => {
    const { receipt, now } = given(beats);
    assert.deepEqual(
      [
        receipt.outcome,
        receipt.ending,
        receipt.pact !== null,
        receipt.roles.length,
        receipt.closedAt,
      ],
      [outcome, ending, hasPact, Number(hasPact), now],
    );
  });
}

Deno.test("credit is by role, even when the mission fails", () => {
  const { receipt } = given(bound({ roles: PAIR }), submit(scribe), pass(), timeUp(), timeUp());
  assert.equal(receipt.outcome, "failed");
  assert.deepEqual(receipt.roles.map(({ status, earned }) => [status, earned]), [["accepted", 50], [
    "unfilled",
    0,
  ]]);
});

Deno.test("a receipt says how strongly each rule was checked, and by whom", () => {
  const roles = role("clean", [RECOMPUTED, ATTESTED, JUDGED]);
  const { receipt } = given(
    bound({ roles, attempts: 1 }),
    submit(scribe),
    pass(),
    fail(requester),
    timeUp(),
  );
  assert.deepEqual(
    receipt.roles[0].checks.map(({ strength, by, status }) => [strength, by, status]),
    [
      ["recomputed", undefined, "pass"],
      ["attested", requester.agent, "fail"],
      ["judged", requester.agent, "pending"],
    ],
  );
  assert.deepEqual(receipt.transports.map(({ agent }) => agent), [requester.agent, scribe.agent]);
});

Deno.test("an open mission has no receipt", () => {
  assert.throws(() => given(bound()).receipt, /not closed/);
});
