import assert from "node:assert/strict";
import { resumed, retried } from "./replanning.ts";

const task = (id, more) => ({ id, task: `Do ${id}`, test: "make", entries: 1, round: 1, ...more });
const planOf = (tasks, more) => ({
  ...{ name: "x", repo: "/repo", base: "first", folder: "/repo", isRetrying: false, tasks },
  flags: { sandbox: true, with: "claude", jobs: 3 },
  ...more,
});
const batchOf = (outcomes, round = 1) => ({
  tasks: Object.entries(outcomes).map(([id, outcome]) => ({ id, outcome, round })),
});
const roundsOf = ({ plan }) => plan.tasks.map(({ id, round }) => `${id}${round}`).join(" ");
const BEFORE = planOf([task("a"), task("b"), task("c")]);
const ENDED = batchOf({ a: "completed", b: "failed", c: "completed" });
const FAILED = new Set(["b"]);

Deno.test("resuming keeps the commit and what is posted, and adds new tasks", () => {
  const asked = planOf([task("d"), task("b")], { base: "second" });
  const before = planOf([task("a"), task("b", { round: 2 }), task("c")]);
  const result = resumed(asked, before, batchOf({ a: undefined, b: undefined }), new Set());
  assert.equal(roundsOf(result), "a1 b2 d1");
  assert.equal(result.plan.base, "first");
  assert.match(result.notes.join("\n"), /stays on the commit first.*\n.*no longer name: "a"/);
});

Deno.test("only a task that failed may be reworded", () => {
  const resume = (changed) => resumed(planOf([changed]), BEFORE, ENDED, FAILED);
  assert.equal(resume(task("b", { task: "Better" })).plan.tasks[1].task, "Better");
  assert.throws(() => resume(task("a", { task: "Better" })), /other words.* for "a"/);
  assert.throws(() => resume(task("b", { entries: 2 })), /contests for "b"/);
});

Deno.test("a name is not taken over for another repository, hall or pool", () => {
  const open = batchOf({ a: undefined });
  const codex = { flags: { sandbox: true, with: "codex" } };
  for (
    const [more, before, says] of [
      [{}, undefined, /was not started by hire/],
      [{ repo: "/other" }, BEFORE, /is for the repository \/repo/],
      [{ hall: "https://hall.example" }, BEFORE, /has helpers of its own/],
      [codex, BEFORE, /open tasks for "claude"/],
    ]
  ) assert.throws(() => resumed({ ...BEFORE, ...more }, before, open, new Set()), says);
});

Deno.test("a retry keeps the flags that it is not given, and one pool replaces another", () => {
  const result = retried(BEFORE, { run: "./fix.sh" }, ENDED, FAILED);
  assert.equal(roundsOf(result), "a1 b2 c1");
  assert.deepEqual(result.plan.flags, { sandbox: true, with: undefined, run: "./fix.sh", jobs: 3 });
});

Deno.test("an unfinished retry starts a round only for what was cancelled in it", () => {
  const { plan } = retried(BEFORE, {}, ENDED, FAILED);
  const after = (outcome, round) =>
    roundsOf(retried(plan, {}, batchOf({ b: outcome }, round), FAILED));
  assert.equal(after("failed", 1), "a1 b2 c1");
  assert.equal(after("failed", 2), "a1 b2 c1");
  assert.equal(after("cancelled", 1), "a1 b2 c1");
  assert.equal(after("cancelled", 2), "a1 b3 c1");
});

Deno.test("rounds have a limit", () => {
  const before = planOf([task("b", { round: 100 })]);
  assert.throws(() => retried(before, {}, ENDED, FAILED), /at most 100 rounds/);
});
