// Kills hire at random moments, and holds contests: deno run -A tests/outside/resume_check.ts [SEED]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../support/cli.ts";
import { hiringWorld, MEND, TEST } from "../support/hiring.ts";
import { part } from "./built.ts";

const KILLS = 20;
const NAMES = Array.from({ length: 24 }, (_, at) => `t${at + 10}`);
const seed = Number(Deno.args[0] ?? Math.floor(Math.random() * 2 ** 30) + 1);
console.log(`The seed is ${seed}.`);
let state = seed;
const random = () => (state = state * 48271 % 2147483647) / 2147483647;

const hire = ({ me, backlog, helper }) =>
  me.spawn(
    ...["hire", "--each", backlog, ...TEST, "--name", "x", "--jobs", "2", "--json"],
    ...helper(`${MEND}; sleep 0.1`),
  );
const treesOf = ({ git }) =>
  git("for-each-ref", "--format=%(refname) %(tree) %(numparent)", "refs/heads").split("\n");

const undisturbed = await part("an undisturbed batch", async () => {
  await using hiring = await hiringWorld(NAMES);
  await hire(hiring).exit(0);
  assert.deepEqual(hiring.runs(), NAMES);
  return treesOf(hiring);
});

await part(`a batch that is killed ${KILLS} times`, async () => {
  await using hiring = await hiringWorld(NAMES);
  const runsOf = (id) => hiring.runs().filter((each) => each === id).length;
  /** A kill comes up to `withinMs` after its sign. Times alone would miss most on a busy machine. */
  const moments = {
    starting: { withinMs: 1500, sign: () => () => true },
    posting: { withinMs: 150, sign: (run) => () => /Watch the batch/.test(run.stderr) },
    working: { withinMs: 200, sign: (_, had = hiring.runs()) => () => hiring.runs()[had.length] },
    checking: { withinMs: 200, sign: (run) => () => / checking /.test(run.stderr) },
    branching: { withinMs: 60, sign: (run) => () => /^t\d+ +completed/m.test(run.stderr) },
  };
  const later = ["working", "checking", "branching"];
  /** How often each task had run when it was first seen to be accepted. */
  const accepted = new Map();
  for (let kill = 0; kill < KILLS; kill++) {
    const name = ["starting", "starting", "posting", "posting", "posting"][kill] ?? later[kill % 3];
    const run = hire(hiring);
    const sign = moments[name].sign(run);
    // A step that is over between two readings prints no line, so a new branch is a sign too.
    const made = hiring.branches().length;
    await until(() => run.ended || sign() || hiring.branches().length > made, () => `${run}`);
    await sleep(random() * moments[name].withinMs);
    await run.stop("SIGKILL");
    assert.equal(run.stdout, "", `Kill ${kill + 1} came after the end of ${run}`);
    const completed = [...run.stderr.matchAll(/^(t\d+) +completed/gm)].map(([, id]) => id);
    for (const id of [...completed, ...hiring.branches().map((each) => each.split("/")[2])]) {
      if (!accepted.has(id)) accepted.set(id, runsOf(id));
    }
    console.log(`  killed while ${name}: ${hiring.runs().length} runs, ${accepted.size} accepted`);
  }
  const { json } = await hire(hiring).exit(0);
  assert.deepEqual(treesOf(hiring), undisturbed);
  assert.ok(accepted.size > 0, "No task was accepted before the last kill.");
  for (const [id, runs] of accepted) assert.equal(runsOf(id), runs, `${id} ran again`);
  for (const { id, round, attempt } of json.tasks) assert.deepEqual([round, attempt], [1, 1], id);
  assert.equal(hiring.git("status", "--porcelain"), "");
});

await using hiring = await hiringWorld([], {
  "job.sh": "sleep 0.4\necho 42\n",
  "tests/job.sh": 'check answers "$(sh job.sh)" 42\n',
  "bench.sh": "from=$(date +%s%N); sh job.sh; echo $((($(date +%s%N) - from) / 1000000))\n",
});

/** Entry n writes `jobs[n - 1]`. Gives the answer for the task, and the text that won. */
async function contest(name, jobs, ...flags) {
  for (const [at, text] of jobs.entries()) hiring.dir.put({ [`shared/${at + 1}`]: text });
  const { tasks: [task] } = await hiring.me.ok(
    ...["hire", "Speed up job.sh", ...TEST, "--name", name, "--best-of", "3", ...flags],
    ...hiring.helper('cp "$SHARED/$GUILDHALL_ENTRY" inputs/repo/job.sh'),
  );
  assert.equal(new Set(task.entries.map(({ holder }) => holder)).size, 3);
  return [
    task.entries.map(({ status }) => status),
    `${hiring.git("show", `${task.branch}:job.sh`)}\n`,
  ];
}

await part("the patch that is really faster wins, and a loser fails nothing", async () => {
  const jobs = ["sleep 0.3\necho 42\n", "# No\n# need\n# to wait.\necho 42\n", "echo 41\n"];
  assert.deepEqual(
    await contest("fast", jobs, "--score", "sh bench.sh"),
    [["completed", "completed", "failed"], jobs[1]],
  );
});

await part("with no score, the smallest patch wins", async () => {
  const jobs = ["# No\n# wait.\necho 42\n", "# At once.\necho 42\n", "echo 42\n"];
  assert.deepEqual(await contest("small", jobs), [Array(3).fill("completed"), jobs[2]]);
});
