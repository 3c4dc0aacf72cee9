import assert from "node:assert/strict";
import { takeBaseline } from "./baseline.ts";

/** A suite whose one test has these outcomes in turn. It counts the runs that overlap. */
function suiteOf(outcomes, { isIsolated, ms = 10 }) {
  let underWay = 0;
  const suite = {
    isIsolated,
    runs: 0,
    mostAtOnce: 0,
    async run() {
      const status = outcomes[suite.runs++];
      suite.mostAtOnce = Math.max(suite.mostAtOnce, ++underWay);
      await Promise.resolve();
      underWay--;
      return { results: [{ id: "a", name: "a", status }], ms };
    },
  };
  return suite;
}

Deno.test("a baseline's runs go side by side only where they cannot meet", async () => {
  for (const [isIsolated, mostAtOnce] of [[true, 2], [false, 1]]) {
    const suite = suiteOf(["pass", "fail"], { isIsolated, ms: 60_000 });
    const { tests } = await takeBaseline(suite, new Map(), true);
    assert.deepEqual([suite.runs, suite.mostAtOnce, tests[0].status], [2, mostAtOnce, "flaky"]);
  }
});

Deno.test("a quick suite gets a third run, and a helper's own baseline only one", async () => {
  for (const [thorough, runs, status] of [[true, 3, "flaky"], [false, 1, "fail"]]) {
    const suite = suiteOf(["fail", "fail", "pass"], { isIsolated: true });
    const { tests } = await takeBaseline(suite, new Map(), thorough);
    assert.deepEqual([suite.runs, tests[0].status], [runs, status]);
  }
});
