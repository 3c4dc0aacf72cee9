// What a `tests` rule costs beyond the test runs that it makes, with its baseline taken:
//
//   deno run -A tests/bench/tests_rule.ts
//
// A run is timed from the start of its sandbox to the end. All else is the cost.
import assert from "node:assert/strict";
import { Home } from "../../cli/home/home.ts";
import { Workspace } from "../../cli/testing/workspace.ts";
import { scratch } from "../../cli/work/scratch.ts";
import { APP, HELDOUT, mended, RULE } from "../support/tap_project.ts";
import { patchOf, testRunner } from "../support/tests_rule.ts";

const TARGET_MS = 500;
const CHECKS = 7;
const FILES = 5000;

const INSTALL = `text=$(seq 500); for p in $(seq ${FILES / 20}); do mkdir -p deps/$p; ` +
  'for f in $(seq 20); do echo "$text" >deps/$p/$f.js; done; done';
const SOURCES = Object.fromEntries(
  Array.from({ length: FILES }, (_, n) => [`src/${n % 250}/${n}.js`, `// ${n}\n`.repeat(250)]),
);
const TREES = {
  "3 files": { app: APP },
  [`${FILES} files that setup installs`]: { app: APP, setup: INSTALL },
  [`${FILES} files of source`]: { app: { ...APP, ...SOURCES } },
};

const spent = { runs: 0, runMs: 0 };
const { run } = Workspace.prototype;
Workspace.prototype.run = async function (...args) {
  const made = await run.apply(this, args);
  spent.runs++;
  spent.runMs += made.ms;
  return made;
};

/** The cost of one check of a patch that no other check has seen. */
async function costOf({ verdict }) {
  const patch = patchOf(APP, { "calc.sh": (text) => `${mended(text)}# ${crypto.randomUUID()}\n` });
  Object.assign(spent, { runs: 0, runMs: 0 });
  const beganAt = performance.now();
  const { code, said, obstacle } = await verdict(patch);
  const ms = performance.now() - beganAt - spent.runMs;
  assert.equal(code, "ok", said ?? obstacle);
  assert.equal(spent.runs, 2, "one visible run and one blind run, and no baseline");
  return Math.round(ms);
}

const rows = {};
for (const [name, { app, setup }] of Object.entries(TREES)) {
  await using folder = await scratch();
  const open = () => testRunner({ app, heldout: HELDOUT }, { home: new Home(folder.path) });
  const rule = { ...RULE, hidden: "heldout", ...setup && { setup } };
  await using runner = await open();
  const mission = await runner.mission(rule);
  assert.deepEqual((await mission.baseline()).problems, []);
  const costs = [];
  while (costs.length < CHECKS) costs.push(await costOf(mission));
  costs.sort((a, b) => a - b);

  await using later = await open();
  rows[name] = {
    "median ms": costs[CHECKS >> 1],
    "slowest ms": costs.at(-1),
    "a new runner's first, with setup, ms": await costOf(await later.mission(rule)),
  };
}
console.table(rows);
const isMet = Object.values(rows).every((row) => row["median ms"] <= TARGET_MS);
console.log(`The target, a median of at most ${TARGET_MS} ms, is ${isMet ? "met" : "missed"}.`);
