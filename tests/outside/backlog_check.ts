// Turns a backlog of thirty tasks in a published repository into branches, with real processes:
//
//   deno run -A tests/outside/backlog_check.ts [PART]...
//
// The parts are those of PARTS below, and all of them if none is named. With --show it prints what
// each `hire` and `retry` said.
import assert from "node:assert/strict";
import { cliWorld } from "../support/cli.ts";
import { isolate } from "../support/isolated.ts";
import { scriptedModel } from "../support/scripted_model.ts";
import { pytestVenv } from "../support/test_tools.ts";
import { part } from "./built.ts";
import {
  IMPOSSIBLE,
  INSTRUCTION,
  plantBacklog,
  POSSIBLE,
  publishedFiles,
  SOURCE,
  TESTS,
} from "./planted_backlog.ts";
import { attempt, succeed } from "./program.ts";

const PARTS = {
  script: { check: byScript },
  team: { check: byTeammates },
  scan: { check: hallThatScansInFull },
  alone: { check: teammateAlone },
  absent: { check: teammatesWhoStop },
  harness: { check: byHarness, harnesses: ["codex"] },
  handover: { check: fromHarnessToHarness, harnesses: ["claude", "codex"] },
};
const ALL = [...POSSIBLE.slice(0, 9), IMPOSSIBLE[0], ...POSSIBLE.slice(9), IMPOSSIBLE[1]];
const TEST = `python3 -m pytest -q --tb=line ${TESTS}`;
const REASONS = { wish_first: /test_first/, wish_take: /test_itertoolz\.py/ };
/** A whole batch is one wait, and longer than any that a test makes. */
const LONGEST_BATCH_MS = 900_000;

/** A world with the planted repository. `mend` is the command that does a task. */
async function stage(world) {
  const planted = await plantBacklog(world);
  const answers = world.path("answers");
  return {
    ...planted,
    world,
    mend: `cp -R "${answers}/$GUILDHALL_TASK/." inputs/repo`,
    share: ["--share", answers],
    hire: async (ids) => [
      ...["hire", "--each", await planted.backlog(ids), "--test", TEST],
      ...["--repo", "repo", "--name", `of-${ids.length}`, "--json"],
    ],
  };
}

async function ended(process, code) {
  const result = await process.exit(code, LONGEST_BATCH_MS).finally(() => {
    if (Deno.args.includes("--show")) console.log(process.stderr);
  });
  return result;
}

/** The one command, then `retry` with `--merge`, and then the repository's tests with plain tools. */
async function thirtyTasks({ world, git, hire, source, answers }, user, flags) {
  const base = await git("rev-parse", "HEAD");
  const command = [...await hire(ALL), ...flags];
  const first = await part("  hire", () => ended(user.spawn(...command), 1));
  const { tasks } = first.json;
  assert.deepEqual(
    tasks.map(({ id, outcome, branch }) => [id, outcome, branch]),
    ALL.map((id) => id in REASONS ? [id, "failed", null] : [id, "completed", `guild/of-30/${id}`]),
  );
  for (const { id, branch, why, shown } of tasks) {
    if (id in REASONS) assert.match(why.join("\n"), REASONS[id]);
    else {
      assert.match(shown, /^1 fixed, 22 kept/);
      assert.equal(await git("rev-parse", `${branch}~`), base);
      assert.equal(await git("diff", "--name-only", "main", branch), `${SOURCE}\n`);
      assert.equal(await git("show", `${branch}:${SOURCE}`), answers[id]);
    }
  }
  const branches = () => git("for-each-ref", "refs/heads/guild");
  const made = await branches();
  assert.equal(made.trim().split("\n").length, 28);

  const retry = ["retry", "of-30", "--merge", "mended", "--json"];
  const { json: again } = await part("  retry --merge", () => ended(user.spawn(...retry), 1));
  for (const [at, { id, mission, round, outcome }] of again.tasks.entries()) {
    assert.equal(outcome, tasks[at].outcome);
    assert.deepEqual(
      [round, mission === tasks[at].mission],
      id in REASONS ? [2, false] : [1, true],
    );
  }
  assert.equal(await branches(), made);
  assert.deepEqual([again.merge.merged, again.merge.left], [POSSIBLE, []]);
  assert.equal(await git("show", `mended:${SOURCE}`), source);
  assert.equal(await git("status", "--porcelain", "--branch"), "## main\n");
  assert.equal(await git("rev-parse", "HEAD"), base);

  await succeed("git", ["clone", "-qb", "mended", "repo", "clone"], { cwd: world.folder });
  const suite = ["-m", "pytest", "-q", "toolz"];
  const { stdout } = await attempt("python3", suite, { cwd: world.path("clone") });
  const failed = [...stdout.matchAll(/^(?:FAILED|ERROR) \S+?(?:::test_(\w+))?(?:\s|$)/gm)];
  assert.deepEqual(failed.map(([, id]) => id), IMPOSSIBLE, stdout);
  assert.match(stdout, /2 failed, 1\d\d passed/);
  return tasks;
}

async function byScript(on) {
  await thirtyTasks(on, on.world.user("asker"), ["--run", on.mend, ...on.share]);
}

/** A private hall, and on it an agent for each name, with a home and an owner of its own. */
async function team(world, names, scan = ["--scan", "secrets"]) {
  const { url, process } = await world.hall({ flags: ["--private", ...scan] });
  const operator = world.user("operator");
  await operator.ok("signin", JSON.parse(process.stdout).operatorLink);
  return await Promise.all(names.map(async (name, at) => {
    const user = world.user(name);
    await user.ok("signin", (await operator.ok("invite", name)).link);
    const { code } = await user.ok("pair");
    const skills = at === 0 ? [] : ["--skills", "code"];
    await user.ok("join", "--hall", url, "--name", name, "--code", code, ...skills);
    return user;
  }));
}

async function atWork(user, ...flags) {
  const work = user.spawn("work", "--from", "asker", ...flags);
  await work.line(/Looking for/);
  return work;
}

async function byTeammates(on) {
  const [asker, ...mates] = await team(on.world, ["asker", "left", "right"]);
  await Promise.all(mates.map((mate) => atWork(mate, "--run", on.mend, ...on.share)));
  const tasks = await thirtyTasks(on, asker, []);
  const holders = tasks.filter(({ branch }) => branch).map(({ holder }) => holder.name);
  assert.deepEqual([...new Set(holders)].sort(), ["left", "right"]);
}

/** The package names its author's address, as most do. */
async function hallThatScansInFull(on) {
  const [asker, mate] = await team(on.world, ["asker", "left"], []);
  const { json: { error } } = await asker.spawn(...await on.hire(ALL)).exit(2);
  assert.deepEqual([error.code, error.where], ["unsafe_content", "repo/setup.py"]);
  assert.match(error.next, /--waive.*--scan secrets/);
  mate.spawn("work", "--from", "asker", "--run", on.mend, ...on.share);
  const waivers = error.problems.flatMap((
    { where },
  ) => ["--waive", /^repo\/([^:\s,]+)/.exec(where)[1]]);
  await ended(asker.spawn(...await on.hire([POSSIBLE[0]]), ...waivers), 0);
}

/** A task that the only teammate fails must not keep the batch open. */
async function teammateAlone(on) {
  const [asker, mate] = await team(on.world, ["asker", "left"]);
  await atWork(mate, "--run", on.mend, ...on.share);
  const { json, stderr } = await ended(asker.spawn(...await on.hire(["wish_take"])), 1);
  assert.match(stderr, /wish_take: Every active helper has tried/);
  assert.equal(json.tasks[0].outcome, "cancelled");
  assert.match(json.tasks[0].why.join("\n"), REASONS.wish_take);
}

/** One is killed at work, and the other reaches its daily limit. */
async function teammatesWhoStop(on) {
  const [asker, left, right] = await team(on.world, ["asker", "left", "right"]);
  const doomed = await atWork(left, "--run", "sleep 60", "--max-roles", "1");
  const hire = asker.spawn(...await on.hire(POSSIBLE.slice(0, 3)), "--time", "20s");
  const [, dropped] = await hire.line(/^(\w+) +working +left/m);
  await doomed.stop("SIGKILL");

  const flags = ["--run", on.mend, ...on.share];
  const limited = await atWork(right, ...flags, "--max-daily", "1");
  await limited.line(/daily limit is reached/);
  await hire.line(/--max-daily/);
  await limited.stop();
  await atWork(right, ...flags);
  const { json: { tasks } } = await ended(hire, 0);
  assert.deepEqual(tasks.map(({ holder }) => holder.name), ["right", "right", "right"]);
  const { roles } = await asker.ok("show", tasks.find(({ id }) => id === dropped).mission);
  assert.equal(roles[0].tenures[0].left, "silent");
}

function userOf(world, model) {
  return world.user("asker", {
    ...{ ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: model.url },
    ...{ OPENAI_API_KEY: "dummy-key", OPENAI_BASE_URL: `${model.url}/v1` },
  });
}

async function byHarness(on) {
  await using model = scriptedModel({ steps: [on.mend] });
  await thirtyTasks(on, userOf(on.world, model), ["--with", "codex", ...on.share]);
}

/** Whichever harness takes a task first breaks a test every time, and the other mends it. */
async function fromHarnessToHarness(on) {
  const ids = POSSIBLE.slice(0, 2);
  const harnessOf = ({ path }) => path.endsWith("/messages") ? "claude" : "codex";
  const taskOf = ({ text }) => ids.find((id) => text.includes(`Make test_${id} pass`));
  const firstAt = {};
  const spoil = on.mend.replace("$GUILDHALL_TASK", "wish_first");
  await using model = scriptedModel({
    steps(request) {
      const first = firstAt[taskOf(request)] ??= harnessOf(request);
      return ["cat BRIEF.md", first === harnessOf(request) ? spoil : on.mend];
    },
  });
  const user = userOf(on.world, model);
  const command = [...await on.hire(ids), "--with", "claude,codex", ...on.share];
  const { json: { tasks } } = await ended(user.spawn(...command), 0);
  for (const { id, holder, branch, costUsd } of tasks) {
    assert.notEqual(holder.name, firstAt[id]);
    assert.equal(await on.git("show", `${branch}:${SOURCE}`), on.answers[id]);
    assert.ok(costUsd > 0, "Claude Code reports a cost, whether it passed or failed.");
    const heardBy = (name) =>
      model.requests.filter((each) => taskOf(each) === id && harnessOf(each) === name)
        .map(({ text }) => text);
    assert.ok(heardBy(holder.name).some((text) => text.includes("::test_first")), "no reasons");
    for (const name of ["claude", "codex"]) {
      assert.ok(
        heardBy(name).some((text) => text.includes(INSTRUCTION)),
        `${name} has no AGENTS.md`,
      );
    }
  }
  const { stdout } = await user.run("status", "of-2");
  assert.match(stdout, /helper 2 .*\$0\.\d+[^]*2 completed, \$0\.\d+/);
}

const named = Deno.args.filter((arg) => arg !== "--show");
const unknown = named.find((name) => !(name in PARTS));
if (unknown) throw new Error(`No part "${unknown}": name any of ${Object.keys(PARTS).join(", ")}.`);
const chosen = Object.entries(PARTS).filter(([name]) => named.length === 0 || named.includes(name));

const [venv] = await Promise.all([pytestVenv(), publishedFiles()]);
const harnesses = [...new Set(chosen.flatMap(([, { harnesses = [] }]) => harnesses))];
if (harnesses.length > 0) await isolate(harnesses);
Deno.env.set("PATH", `${venv}/bin:${Deno.env.get("PATH")}`);
for (const [name, { check }] of chosen) {
  await using world = await cliWorld();
  await part(name, async () => await check(await stage(world)));
}
