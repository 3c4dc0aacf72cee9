import assert from "node:assert/strict";
import { ENDINGS } from "../../protocol/mission/facts.ts";
import { Reach } from "./reach.ts";
import { simulate } from "./simulate.ts";

// Any change to the hall deals each seed other cards. More seeds make up for a poor deal.
const SEEDS = { least: 24, most: 64 };

const LEAST = {
  "bound": 40,
  "vacated: silent": 10,
  "vacated: attempts": 4,
  "claimed": 10,
  "ended: accepted": 20,
  "conflict on a chain": 50,
  "conflict on the log": 4,
  "shared commit": 5,
  "first answer given again": 50,
  "dishonest command": 30,
  "uploads at once": 15,
  "failed commit": 30,
  "commit that lands, and reports failure": 30,
  "commit that reports failure, and lands later": 10,
  "lost reply": 100,
  "duplicate": 100,
  "crash": 15,
  "audit: pass": 100,
  "index entries compared": 1500,
};
const AT_ALL = [
  ...Object.keys(ENDINGS).map((ending) => `closed: ${ending}`),
  ...["crash of both", "orderly restart", "paused", "revoked signer refused", "stated"],
  "ended: unverified",
  "lapse",
  ...["guest passed over", "guests outlasted: parties", "guests outlasted: replacements"],
  ...["shared input", "contest with two parties", "stacked patch accepted", "tests attested"],
  ...["waived patch accepted", "withdraw: withdrew", "withdraw: dropped"],
  ...["brief jump", "lasting jump ahead", "jump taken as an outage"],
];

Deno.test("a hall under seeded faults keeps every invariant", async (t) => {
  const reach = new Reach();
  const traces = [];
  const lacking = () => reach.lacks(AT_ALL, LEAST);
  while (traces.length < (lacking().length > 0 ? SEEDS.most : SEEDS.least)) {
    traces.push(await simulate(traces.length + 1, reach));
  }

  await t.step("the seeds reach enough", () => assert.deepEqual(lacking(), []));

  await t.step("the model of KV leaves the traces that the real one does", async () => {
    for (const seed of [2, 3]) {
      assert.deepEqual(await simulate(seed, new Reach(), { model: true }), traces[seed - 1]);
    }
  });

  await t.step("a seed replays line for line, and no two seeds end alike", async () => {
    assert.deepEqual(await simulate(1, new Reach()), traces[0]);
    // The last line is the log's signed checkpoint, which depends on every byte of every chain.
    const checkpoints = traces.map((trace) => trace.at(-1).replace(/^\d+ /, ""));
    assert.equal(new Set(checkpoints).size, traces.length);
  });
});
