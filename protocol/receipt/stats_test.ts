import assert from "node:assert/strict";
import { statsOf } from "./stats.ts";
import { party, receipt, role } from "./test_receipts.ts";

const [asker, ann, bob] = ["asker", "ann", "bob"].map((name) => party(name));
const of = (...roles) => roles.map((each) => receipt(asker, [each]));
const using = (who, model, costUsd, more = {}) => ({ ...who, usage: { model, costUsd }, ...more });

Deno.test("what failures cost is counted against the accepted roles", () => {
  const receipts = of(
    role([using(ann, "big", 1, { workedMs: 100 })]),
    role([using(ann, "big", 2, { workedMs: 400, attempts: 2 })]),
    role([using(ann, "big", 3, { left: "attempts" }), using(bob, "small", 0, { workedMs: 900 })]),
  );
  const { rows, total } = statsOf(receipts, "model");
  assert.deepEqual(rows[0], {
    key: "big",
    roles: 3,
    accepted: 2,
    firstTry: { rate: 1 / 3, roles: 3 },
    time: { medianMs: 250, roles: 2 },
    cost: { perAcceptedUsd: 3, spentUsd: 6, roles: 3, accepted: 2 },
  });
  assert.deepEqual([rows[1].key, rows[1].cost.perAcceptedUsd], ["small", 0]);
  assert.deepEqual([total.cost.perAcceptedUsd, total.time.medianMs], [2, 400]);
  assert.deepEqual(statsOf(receipts, "helper").rows.map(({ key }) => key), [ann.agent, bob.agent]);
});

Deno.test("an unknown cost is never 0, and lowers no known one", () => {
  const { rows, total } = statsOf(
    of(role([ann]), role([ann]), role([using(bob, "m", 4)])),
    "model",
  );
  assert.equal(rows[0].key, null);
  assert.deepEqual(rows[0].cost, { perAcceptedUsd: null, spentUsd: null, roles: 0, accepted: 0 });
  assert.deepEqual(total.cost, { perAcceptedUsd: 4, spentUsd: 4, roles: 1, accepted: 1 });
});

Deno.test("a first try that others cut short is not held against the helper", () => {
  const failed = [{ output: "a", rule: "text", strength: "recomputed", status: "fail" }];
  const { total } = statsOf(
    of(
      role([ann], { status: "unverified" }),
      role([using(ann, "m", 1, { attempts: 0 })], { status: "cancelled" }),
      role([{ ...ann, attempts: 0, workedMs: 0 }], { status: "blocked" }),
      role([ann], { status: "cancelled", checks: failed }),
      role([{ ...ann, attempts: 0, left: "released" }], { status: "unfilled" }),
    ),
    "helper",
  );
  assert.deepEqual(total, {
    roles: 4,
    accepted: 0,
    firstTry: { rate: 0, roles: 2 },
    time: { medianMs: null, roles: 0 },
    cost: { perAcceptedUsd: null, spentUsd: 1, roles: 1, accepted: 0 },
  });
});

Deno.test("a role counts under each skill and once in all, and a drill nowhere", () => {
  const drill = receipt(asker, [role([bob])], { drill: true });
  const { rows, total } = statsOf([drill, ...of(role([ann], { skills: ["b", "a"] }))], "skill");
  assert.deepEqual(rows.map(({ key, roles }) => [key, roles]), [["a", 1], ["b", 1]]);
  assert.equal(total.roles, 1);
});

Deno.test("agents with one alias are one helper", () => {
  const aliases = new Map([[ann.agent, "claude"], [bob.agent, "claude"]]);
  const { rows } = statsOf(of(role([ann]), role([bob]), role([asker])), "helper", aliases);
  assert.deepEqual(rows.map(({ key, roles }) => [key, roles]), [["claude", 2], [asker.agent, 1]]);
});
