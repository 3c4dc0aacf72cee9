import assert from "node:assert/strict";
import { tasksOf } from "../../protocol/mission/batch.ts";
import { BatchProgress } from "./batch_progress.ts";

const STATES = {
  waiting: { status: "recruiting" },
  working: { status: "working", holder: "h", attempt: 1, startedAt: 1000 },
  completed: { status: "completed", holder: "h", attempt: 1, startedAt: 1000, closedAt: 3000 },
};
const batchOf = (states) => ({
  name: "x",
  agents: { h: { name: "claude" } },
  tasks: tasksOf(
    Object.entries(states).map(([task, state], index) => ({
      ...{ mission: task, label: { task, index, round: 1 }, left: 0, postedAt: 0, waits: [] },
      ...STATES[state],
    })),
  ),
});

/** Gives what each update shows. */
function watching(liveRows) {
  let shown;
  const show = (text) => shown = [text].flat().join("\n");
  const terminal = { liveRows, progress: show, redraw: show };
  const progress = new BatchProgress(terminal, () => ({ text: "Edit\n  a.py", at: 2000 }), true);
  return (states, now) => {
    shown = undefined;
    progress.update(batchOf(states), now);
    return shown;
  };
}

Deno.test("piped, a change is a line, and a long silence is broken", () => {
  const update = watching(undefined);
  assert.equal(update({ a: "completed", b: "waiting" }, 3000), "x: 1 completed, 1 waiting.");
  const busy = { a: "completed", b: "working" };
  assert.equal(update(busy, 4000), "b  working  claude  attempt 1  3s  Edit a.py");
  assert.equal(update(busy, 33_000), undefined);
  assert.equal(
    update(busy, 34_000),
    "b  working  claude  attempt 1  33s  32s ago: Edit a.py\nx: 1 completed, 1 under way.",
  );
});

Deno.test("a table that is too tall keeps the tasks that are not done, in their order", () => {
  const lines = watching(3)({ a: "completed", b: "waiting", c: "working" }, 4000).split("\n");
  assert.deepEqual(lines.map((line) => line.split(/ +/, 2).join(" ")), [
    "b waiting",
    "c working",
    "x: 1",
  ]);
});
