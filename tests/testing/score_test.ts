import assert from "node:assert/strict";
import { sandboxTest } from "../support/sandbox.ts";
import { testRunner } from "../support/tests_rule.ts";

const APP = {
  "run.sh": 'echo "TAP version 13"; echo "ok 1 - works"; echo 1..1\n',
  "steps.sh": "steps=40\n",
  "tests/bench.sh": '. ./steps.sh\necho "took 3 rounds"\necho "steps=$steps"\n',
};
const RULE = { rule: "tests", run: "sh run.sh", score: "sh ./tests/bench.sh" };

sandboxTest("a score is signed beside the counts, and a poor one still passes", async () => {
  await using runner = await testRunner({ app: APP });
  const { verdict, baseline } = await runner.mission(RULE);
  assert.deepEqual((await baseline()).problems, []);
  const better = await verdict({ "steps.sh": "steps=1.25e1\n" });
  assert.deepEqual(better.score, { median: 12.5, unpatched: 40, unpatchedBest: 40, runs: 5 });
  assert.match(better.shown, /^1 kept, .*score 12.5 \(unpatched 40, at best 40\)$/);
  const worse = await verdict({ "steps.sh": "steps=41\n" });
  assert.equal(worse.status, "pass");
  assert.match(worse.shown, /^only kept the suite green: .*score 41, no better/);
  for (
    const [edits, code, says] of [
      [{ "steps.sh": "exit 3\n" }, "score_failed", /exited with 3/],
      [{ "steps.sh": "steps=1,200\n" }, "score_failed", /no number last/],
      [{ "tests/bench.sh": (text) => `${text}echo 0\n` }, "protected_path", /the score command/],
    ]
  ) {
    const failed = await verdict(edits);
    assert.deepEqual([failed.code, failed.score], [code, undefined]);
    assert.match(failed.said, says);
  }
});

sandboxTest("a score command that gives no number before any work is unsound", async () => {
  await using runner = await testRunner({ app: APP });
  const { verdict, baseline } = await runner.mission({ ...RULE, score: "echo 12 ms" });
  const [{ where, message }] = (await baseline()).problems;
  assert.match(`${where} ${message}`, /\.score on the unpatched tree, it printed no number last/);
  assert.match((await verdict({ "steps.sh": "" })).obstacle, /without the work too/);
});
