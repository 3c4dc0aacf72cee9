import assert from "node:assert/strict";
import { h } from "preact";
import { renderToString } from "preact-render-to-string";
import { tasksOf } from "../../protocol/mission/batch.ts";
import { Batch } from "./batch.tsx";

/** The page of one task whose entries have these statuses and scores. The unpatched tree has 10. */
function pageOf(entries, label = { base: "a".repeat(40) }) {
  const missions = entries.map(([status, median], index) => ({
    mission: `m${index}`,
    label: { task: "speed", index: 0, round: 1, entry: index + 1, ...label },
    status,
    score: median && { median, unpatched: 10, unpatchedBest: 10, runs: 5 },
    closedAt: status === "working" ? undefined : 1000,
    left: 0,
    waits: [],
  }));
  const html = renderToString(
    h(Batch, { address: "/b", tasks: tasksOf(missions), filter: {}, page: 1, now: 2000 }),
  );
  return {
    state: /id="state-(?!any)(\w+)"/.exec(html)[1],
    bar: /<rect class="(\w+)" x="0" width="1"/.exec(html)?.[1],
  };
}

Deno.test("a task counts as failed if no accepted patch beats the unpatched tree", () => {
  const failed = { state: "failed", bar: "bad" };
  assert.deepEqual(pageOf([["completed", 10], ["completed", 12]]), failed);
  assert.deepEqual(pageOf([["completed", 10]]), failed);
  assert.deepEqual(pageOf([["completed", 10], ["failed", 3]]), failed);

  const completed = { state: "completed", bar: "good" };
  assert.deepEqual(pageOf([["completed", 10], ["completed", 9]]), completed);
  assert.deepEqual(pageOf([["completed"], ["failed"]]), completed);
  assert.deepEqual(pageOf([["completed", 10]], {}), completed);
  assert.deepEqual(pageOf([["completed", 10], ["working"]]), { state: "working", bar: undefined });
});
