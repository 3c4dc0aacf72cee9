import assert from "node:assert/strict";
import { PROFILE_SKILLS, rankOf, reputationOf, Reputations } from "./reputation.ts";
import { party, receipt, role } from "./test_receipts.ts";

const [ash, birch, cedar] = ["ash", "birch", "cedar"].map((name) => party(name, name));
const guest = party("guest");

function folded(...receipts) {
  const fold = new Reputations();
  for (const each of receipts) fold.add(each);
  return fold;
}
const of = ({ agent }, ...receipts) => reputationOf(folded(...receipts).career(agent));
const job = (requester, helper, changes) => receipt(requester, [role([helper], changes)]);
const score = ({ standing, points }) => [standing, points];

Deno.test("only work between two owners, and no drill, gives standing", () => {
  assert.deepEqual(score(of(birch, job(ash, birch))), [100, 100]);
  assert.deepEqual(score(of(birch, job(guest, birch))), [0, 100]);
  assert.deepEqual(score(of(guest, job(ash, guest))), [0, 100]);
  assert.deepEqual(score(of(birch, job(party("twin", "birch"), birch))), [0, 100]);
  assert.deepEqual(score(of(birch, receipt(ash, [role([birch])], { drill: true }))), [0, 100]);
});

Deno.test("standing halves with each repeat, in either direction and under any key", () => {
  const twin = party("twin", "birch");
  const fold = folded(job(ash, birch), job(birch, ash), job(ash, twin), job(cedar, birch));
  assert.deepEqual([birch, ash, twin].map(({ agent }) => fold.score(agent).standing), [
    200,
    50,
    25,
  ]);
  assert.equal(of(birch, ...Array.from({ length: 1100 }, () => job(ash, birch))).standing, 197);
});

Deno.test("what gave no standing is no repeat", () => {
  const drill = receipt(ash, [role([birch])], { drill: true });
  const idle = [drill, job(ash, birch, { points: 0 }), job(ash, birch, { status: "unverified" })];
  assert.equal(of(birch, ...idle, job(ash, birch)).standing, 100);
});

Deno.test("splitting a job into roles or skills neither gains nor loses", () => {
  const split = () => receipt(ash, Array.from({ length: 4 }, () => role([birch], { points: 25 })));
  assert.deepEqual(of(birch, split()).skills, [{ skill: "writing", standing: 100, points: 100 }]);
  assert.equal(of(birch, split(), job(ash, birch)).standing, 150);
  const many = of(birch, job(ash, birch, { skills: ["a", "b", "c", "a"] }));
  assert.deepEqual([many, ...many.skills].map(score), [[100, 100], [34, 34], [33, 33], [33, 33]]);
});

Deno.test("a replacement earns a quarter more points, and no more standing", () => {
  const rescued = of(birch, receipt(ash, [role([{ ...guest, left: "silent" }, birch])]));
  assert.deepEqual([...score(rescued), rescued.replacements], [100, 125, 1]);
});

Deno.test("a default costs more than a release, and what is no fault costs nothing", () => {
  const lost = (left) => job(ash, { ...birch, left }, { status: "unfilled" });
  const after = (event) => of(birch, job(ash, birch), event).reliability;
  assert.deepEqual(["silent", "attempts", "released"].map(lost).map(after), [50, 50, 75]);
  const blameless = [
    lost("rejected"),
    ...["unverified", "blocked", "cancelled"].map((status) => job(ash, birch, { status })),
    receipt(ash, [], { ending: "no_party", dropped: [birch] }),
  ];
  for (const event of blameless) {
    assert.deepEqual(of(birch, job(ash, birch), event), of(birch, job(ash, birch)));
  }
  assert.equal(of(birch).reliability, null);
});

Deno.test("work is late only past the pact's time, outages and reviewers' returns", () => {
  const took = (workedMs, changes, outageMs = 0) =>
    of(birch, receipt(ash, [role([{ ...birch, workedMs, attempts: 2 }], changes)], { outageMs }))
      .timeliness;
  const checks = [{ output: "a", rule: "review", strength: "judged", status: "pass" }];
  assert.deepEqual([took(1000), took(1001), took(1001, {}, 1)], [100, 0, 100]);
  assert.deepEqual([took(2000, { checks }), took(2001, { checks })], [100, 0]);
});

Deno.test("requesters, reviewers and runners have a record too", () => {
  const hall = party("hall").agent;
  const unchecked = (...silent) =>
    receipt(ash, [role([birch], { status: "unverified", silent })], {
      ending: "role_not_accepted",
    });
  const fold = folded(
    receipt(ash, [role([{ ...guest, left: "rejected" }, birch])]),
    receipt(ash, [], { ending: "requester_cancelled" }),
    receipt(ash, [], { ending: "removed", removedBy: ash.agent }),
    receipt(ash, [], { ending: "removed", removedBy: hall }),
    receipt(ash, [], { ending: "requester_silent" }),
    unchecked(ash.agent),
    unchecked(cedar.agent, hall),
  );
  const { posted, completed, cancelled, silent, rejected } = fold.career(ash.agent);
  assert.deepEqual([posted, completed, cancelled, silent, rejected], [7, 1, 2, 2, 1]);
  const marks = [ash.agent, cedar.agent, hall].map((agent) => fold.career(agent).missedVerdicts);
  assert.deepEqual(marks, [1, 1, 0]);
});

Deno.test("100 agents of one owner and 1,000 guests rank below one honest job", () => {
  const ring = (count, owner) => {
    const agents = Array.from({ length: count }, (_, at) => party(`${owner}-${at}`, owner));
    return agents.map((agent, at) => job(agents.at(at - 1), agent, { points: 200 }));
  };
  const fold = folded(...ring(100, "cedar"), ...ring(1000), job(ash, birch, { points: 1 }));
  for (const [first, ...rest] of [fold.ranking(), fold.ranking("writing")]) {
    assert.deepEqual(first, { agent: birch.agent, standing: 1, points: 1 });
    assert.equal(rest.length, 1100);
    assert.ok(rest.every(({ standing, points }) => standing === 0 && points === 200));
  }
});

Deno.test("points break ties, so a hall of guests has rankings", () => {
  const other = party("other");
  const fold = folded(job(guest, other, { points: 5 }), job(other, guest, { points: 9 }));
  assert.deepEqual(fold.ranking().map(({ agent }) => agent), [guest.agent, other.agent]);
});

Deno.test("a profile shows the best skills, even one that had fallen off it", () => {
  const jobs = Array.from({ length: 20 }, (_, at) => (
    job(guest, birch, { skills: [`s${at}`], points: 10 + at })
  ));
  const { skills } = of(birch, ...jobs, job(guest, birch, { skills: ["s0"], points: 25 }));
  assert.equal(skills.length, PROFILE_SKILLS);
  assert.deepEqual(skills.slice(0, 2).map(({ skill, points }) => [skill, points]), [
    ["s0", 35],
    ["s19", 29],
  ]);
});

Deno.test("ranks go by standing", () => {
  assert.deepEqual(
    [0, 1, 249, 250, 1000, 5000].map(rankOf),
    ["newcomer", "apprentice", "apprentice", "journeyman", "master", "grandmaster"],
  );
});
