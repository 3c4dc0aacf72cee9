import assert from "node:assert/strict";
import { ENDINGS } from "../../protocol/mission/facts.ts";
import { Reach } from "./reach.ts";
import { simulate } from "./simulate.ts";

const SEEDS = 28;

// Any change to the hall deals each seed other cards, so these are well below what is usual.
const LEAST = {
  "bound": 40,
  "vacated: silent": 4,
  "vacated: attempts": 4,
  "claimed": 10,
  "ended: accepted": 20,
  "ended: unverified": 3,
  "conflict on a chain": 50,
  "conflict on the log": 4,
  "shared commit": 5,
  "first answer given again": 50,
  "dishonest command": 30,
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
];

Deno.test("a hall under seeded faults keeps every invariant", async () => {
  const reach = new Reach();
  for (let seed = 1; seed <= SEEDS; seed++) await simulate(seed, reach);
  reach.expect(AT_ALL, LEAST);
});

Deno.test("a seed replays line for line, and another seed does not", async () => {
  const traces = [];
  for (const seed of [101, 102, 101]) traces.push(await simulate(seed, new Reach()));
  // The last line is the log's signed checkpoint, which depends on every byte of every chain.
  assert.match(traces[0].at(-1), /— /);
  assert.deepEqual(traces[2], traces[0]);
  assert.notEqual(traces[1].at(-1), traces[0].at(-1));
});
