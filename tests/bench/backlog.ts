// A backlog by `guildhall hire`, beside the shell loop that it replaces. Linux only.
// deno run -A tests/bench/backlog.ts [--jobs N] [--rounds N] [--large N] [--command GUILDHALL]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import { scratch } from "../../cli/files/test_scratch.ts";
import { commandArgs } from "../../packaging/layout.ts";
import { median } from "./runtime/figures.ts";

const { values: flags } = parseArgs({
  options: {
    jobs: { type: "string", default: "2" },
    rounds: { type: "string", default: "3" },
    large: { type: "string", default: "300" },
    command: { type: "string" },
  },
});
const [program, ...first] = flags.command ? [flags.command] : [Deno.execPath(), ...commandArgs()];
const TASKS = 30;
const TEST = "node --test";
/** Every run has the same repository and suite, so that only the number of tasks differs. */
const VALUES = Math.max(TASKS, Number(flags.large));

// The suite has one test for each value, and then keeps a core busy until its time is up.
const SUITE =
  `import assert from "node:assert"; import fs from "node:fs"; import test from "node:test";
const usedMs = ({ user, system } = process.cpuUsage()) => (user + system) / 1000;
Error.stackTraceLimit = 0;
for (let n = 0; n < ${VALUES}; n++) {
  test("value " + n + ".", () => assert.ok(fs.readFileSync("values/" + n, "utf8") === "right\\n"));
}
test("slow", () => { while (usedMs() < 800); });`;

const LOOP = `seq 0 ${TASKS - 1} | xargs -P ${flags.jobs} -n 1 sh -ec '
  git worktree add -q -b loop/$0 ../tree-$0 HEAD; cd ../tree-$0
  ${TEST} --test-reporter tap | grep -q "^ *not ok .* value $0\\."
  echo right > values/$0
  ${TEST} --test-reporter tap | grep -q "^ *ok .* value $0\\."
  git commit -qam "Mend $0"; cd ../repo; git worktree remove ../tree-$0'`;

function project(tasks) {
  const ids = Array.from({ length: VALUES }, (_, n) => n);
  const rows = ids.slice(0, tasks).map((n) => `${n},Mend ${n},value ${n}.`);
  const dir = scratch({
    "repo/all.test.mjs": SUITE,
    ...Object.fromEntries(ids.map((n) => [`repo/values/${n}`, "wrong\n"])),
    "tasks.csv": ["id,task,fix", ...rows].join("\n"),
  });
  dir.git("repo", "init", "-q");
  dir.git("repo", "config", "user.name", "bench");
  dir.git("repo", "config", "user.email", "bench@example.com");
  dir.git("repo", "add", "-A");
  dir.git("repo", "commit", "-qm", "Start");
  return dir;
}

/** Runs a command to its end. `at` has the time at which each pattern first showed. */
async function timed(dir, command, args, patterns = {}) {
  const start = performance.now();
  const env = { GUILDHALL_HOME: dir.at("home") };
  const options = { args, cwd: dir.at("repo"), env, stdout: "null", stderr: "piped" };
  const child = new Deno.Command(command, options).spawn();
  const at = {};
  let [said, peakMb] = ["", 0];
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    said += text;
    for (const [name, pattern] of Object.entries(patterns)) {
      if (pattern.test(text)) at[name] ??= performance.now() - start;
    }
    peakMb = Math.max(peakMb, await peakOf(child.pid));
  }
  assert.ok((await child.status).success, said);
  return { ms: performance.now() - start, peakMb, ...at };
}

/** Of the largest process at or under `pid`, as an installed command starts Deno from Node. */
async function peakOf(pid) {
  const read = (name) => Deno.readTextFile(`/proc/${pid}/${name}`).catch(() => "");
  const own = Number(/VmHWM:\s*(\d+)/.exec(await read("status"))?.[1] ?? 0) / 1024;
  const children = (await read(`task/${pid}/children`)).match(/\d+/g) ?? [];
  return Math.max(own, ...await Promise.all(children.map(peakOf)));
}

async function byLoop() {
  await using dir = project(TASKS);
  const ran = await timed(dir, "sh", ["-c", LOOP]);
  assert.equal(dir.git("repo", "branch", "--list", "loop/*").split("\n").length, TASKS);
  return ran;
}

async function byHire(tasks) {
  await using dir = project(tasks);
  const args = [
    ...[...first, "hire", "--each", "../tasks.csv", "--test", TEST, "--jobs", flags.jobs],
    ...["--run", "echo right > inputs/repo/values/$GUILDHALL_TASK"],
  ];
  const marks = { ready: /^Running the tests/m, surveyed: /^Before any work/m, working: /working/ };
  const ran = await timed(dir, program, args, marks);
  assert.equal(dir.git("repo", "branch", "--list", "guild/*").split("\n").length, tasks);
  return { ...ran, taskMs: (ran.ms - ran.working) / tasks };
}

const [loops, hires] = [[], []];
for (let round = 0; round < Number(flags.rounds); round++) {
  loops.push(await byLoop());
  hires.push(await byHire(TASKS));
}
const of = (runs, key) => Math.round(median(runs.map((run) => run[key])));
const ratios = hires.map(({ ms }, round) => (ms / loops[round].ms).toFixed(2));
const size = (tasks, runs) =>
  `${tasks} tasks: the baseline from ${of(runs, "ready")} to ${of(runs, "surveyed")} ms, ` +
  `the first helper at work at ${of(runs, "working")} ms, ` +
  `then ${of(runs, "taskMs")} ms a task, in ${of(runs, "peakMb")} MB.`;
console.log(`The loop: ${of(loops, "ms")} ms. hire: ${of(hires, "ms")} ms. Ratios: ${ratios}.`);
console.log(size(TASKS, hires));
if (Number(flags.large) > 0) console.log(size(flags.large, [await byHire(Number(flags.large))]));
