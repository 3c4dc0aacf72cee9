import assert from "node:assert/strict";
import { dryRun } from "../../client/work/dry_run.ts";
import { NO_FILES } from "../../client/hire/input_sources.ts";
import { prepare } from "../../client/hire/prepare.ts";
import { parseMissionYaml } from "../../protocol/mission/mission_yaml.ts";
import { audit } from "../../protocol/receipt/audit.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { ACTIONS_APP, newCommit } from "../support/github.ts";
import { AUTHOR, pullMission, pullWorld, RULE } from "../support/github_mission.ts";
import { invite } from "../support/owners.ts";
import { DAY, HOUR, MINUTE } from "../support/story.ts";

const CI = ".github/workflows/ci.yml";
const renamed = (from, to) => ({ filename: to, previous_filename: from, status: "renamed" });
const paths = (count) => Array.from({ length: count }, (_, n) => `src/${n}.js`);

Deno.test("the upgrade recipe completes, its verdict binds the head, and it audits", async () => {
  await using world = await pullWorld();
  const path = new URL("../../fixtures/missions/upgrade-dependency/mission.yaml", import.meta.url);
  const job = await world.hire(parseMissionYaml(await Deno.readFile(path)));
  const pull = job.open({ files: ["package.json", "package-lock.json", "src/schema.js"] });
  await job.send(pull);
  assert.equal(await job.outcome(), "checking");
  await job.review();
  assert.equal(await job.outcome(), "accepted");

  const dossier = await world.t.dossier(job.id);
  const results = dossier.events.flatMap(({ command }) => command.payload.body.results ?? []);
  assert.deepEqual(results[0].saw, { repoId: 1, number: 1, head: pull.head, author: AUTHOR.id });
  assert.equal((await audit(dossier)).verdict, "pass");
});

/** What is tried, how it ends, and the changes to the pull request, the rule and the repository. */
const CASES = [
  ["an unrelated green one", "pact_not_cited", { body: "Mend a typo" }],
  ["one with no description", "pact_not_cited", { body: null }],
  ["one that cites another pact", "pact_not_cited", { body: `sha256:${"0".repeat(64)}` }],
  ["an old one, edited to cite the pact", "older_than_pact", { createdAt: Date.now() - HOUR }],
  ["someone else's, with the same login", "wrong_author", { author: { ...AUTHOR, id: 9 } }],
  ["the owner's, under a new login", "accepted", { author: { ...AUTHOR, login: "renamed" } }],
  ["one to another branch", "wrong_base", { base: "scratch" }],
  ["a branch where a fork is asked for", "wrong_mode", { headRepoId: 1 }],
  ["a fork where a branch is asked for", "wrong_mode", {}, { mode: "branch" }],
  ["a branch where one is asked for", "accepted", { headRepoId: 1 }, { mode: "branch", repoId: 1 }],
  ["a repository that took over the name", "wrong_repository", {}, { repoId: 77 }],
  ["a draft", "draft", { draft: true }],
  ["a closed one", "closed", { state: "closed" }],
  ["a merged one", "accepted", { state: "closed", merged: true }],
  ["an empty one", "no_changes", { files: [] }],
  ["a changed workflow", "ci_changed", { files: [CI] }],
  ["a changed workflow that allow covers", "ci_changed", { files: [CI] }, { allow: ["**"] }],
  ["a workflow moved away", "ci_changed", { files: [renamed(CI, "src/ci.yml")] }],
  ["a workflow moved in", "ci_changed", { files: [renamed("src/ci.yml", CI)] }],
  ["a workflow on the third page", "ci_changed", { files: [...paths(250), CI] }],
  ["a workflow that the pact allows", "accepted", { files: [CI] }, { allowCi: [CI] }],
  ["a denied file moved", "path_denied", { files: [renamed("t/a", "src/a")] }, { deny: ["t"] }],
  ["a file outside allow", "path_not_allowed", { files: ["README.md"] }, { allow: ["src"] }],
  ["more files than GitHub lists", "files_truncated", { files: paths(3001) }],
  ["a list that falls short", "files_truncated", { changedFiles: 2 }],
  ...["failure", "neutral", "skipped", "cancelled", "timed_out", "action_required"].map((
    end,
  ) => [`a ${end} run`, "check_failed", {}, {}, (repo, sha) => repo.check(sha, "test", end)]),
  ["a red status beside a green run", "check_failed", {}, {}, (repo, sha) => {
    repo.status(sha, "test", "error");
  }],
  ["a red namesake on the second page", "check_failed", {}, {}, (repo, sha) => {
    for (const name of paths(120)) repo.check(sha, name, "success");
    repo.check(sha, "test", "failure", { suite: 2 });
  }],
  ...[
    ["a newer green one", "accepted", "test", "success", {}],
    ["a newer one that is running", "checking", "test", null, {}],
    ["a newer one that has not reached the job", "checking", "build", null, {}],
    ["a newer one that ended without the job", "check_failed", "build", "success", {}],
    ["a green one for another event", "check_failed", "test", "success", { event: "schedule" }],
    ["a green one of another workflow", "check_failed", "test", "success", { workflow: "b.yml" }],
  ].map(([what, outcome, name, end, source]) => [
    `a cancelled run beside ${what}`,
    outcome,
    {},
    {},
    (repo, sha) => {
      repo.check(sha, "test", "cancelled");
      repo.check(sha, name, end, { suite: 2, ...source });
    },
  ]),
  ["a red check while another runs", "check_failed", {}, { checks: ["a", "b"] }, (repo, sha) => {
    repo.check(sha, "a", null);
    repo.check(sha, "b", "failure");
  }],
  ["a red check that is not required", "accepted", {}, {}, (repo, sha) => {
    repo.check(sha, "lint", "failure");
  }],
  ["a status that turned green", "accepted", { green: false }, {}, (repo, sha) => {
    for (const state of ["failure", "success"]) repo.status(sha, "test", state);
  }],
  ["a pending status", "checking", {}, {}, (repo, sha) => repo.status(sha, "test", "pending")],
  ["no check at all", "checking", { green: false }],
  ["green only in the fork", "checking", { green: false }, {}, (_, sha, github) => {
    github.repo("helper-owner/app").check(sha, "test", "success");
  }],
  ["the pinned app", "accepted", {}, { checks: [{ name: "test", app: ACTIONS_APP }] }],
  ["another app", "checking", {}, { checks: [{ name: "test", app: 5 }] }, (repo, sha) => {
    repo.status(sha, "test", "success");
  }],
  ...[[`example/app/${CI}@main`, "accepted"], [".github/workflows/other.yml", "checking"]].map((
    [workflow, outcome],
  ) => [
    `a run of ${workflow}`,
    outcome,
    {},
    { checks: [{ name: "test", workflow: CI }] },
    (repo, sha) => {
      repo.check(sha, "test", "success", { workflow });
    },
  ]),
  [
    "a repository renamed since",
    "accepted",
    {},
    { repoId: 1 },
    (repo) => repo.name = "example/new",
  ],
];

for (const [what, outcome, fields, rule, arrange] of CASES) {
  Deno.test(`pull request, ${what}: ${outcome}`, async () => {
    await using world = await pullWorld();
    const job = await world.hire(pullMission([{ ...RULE, ...rule }]));
    const pull = job.open(fields);
    arrange?.(world.repo, pull.head, world.github);
    await job.send(pull);
    assert.equal(await job.outcome(), outcome);
    assert(world.github.requests.length > 0);
  });
}

Deno.test("a push after the checks fails, and the new head needs checks of its own", async () => {
  await using world = await pullWorld();
  const job = await world.hire();
  const pull = job.open();
  await job.send(pull);
  pull.head = newCommit();
  assert.equal(await job.outcome(), "head_moved");
  await job.send(pull);
  await world.t.pass(MINUTE);
  assert.equal(await job.outcome(), "checking");
  world.repo.check(pull.head, "test", "success");
  await world.t.pass(MINUTE);
  assert.equal(await job.outcome(), "accepted");
});

Deno.test("a push while the hall reads is caught, even one that is taken back", async () => {
  await using world = await pullWorld();
  for (
    const [change, outcome] of [[{ head: newCommit() }, "head_moved"], [
      { updatedAt: 0 },
      "checking",
    ]]
  ) {
    const job = await world.hire();
    const pull = job.open();
    world.github.tamper = (url) =>
      void (url.pathname.endsWith("/files") && Object.assign(pull, change));
    await job.send(pull);
    assert.equal(await job.outcome(), outcome);
  }
});

Deno.test("a deleted fork is still a fork, and a short list of checks is no answer", async () => {
  await using world = await pullWorld();
  const job = await world.hire();
  let missing = 1;
  world.github.tamper = async (_, honest) => {
    const body = await honest.json();
    if (body.head) body.head.repo = null;
    if (body.check_runs) body.total_count += missing;
    return Response.json(body, honest);
  };
  await job.send(job.open());
  assert.equal(await job.outcome(), "checking");
  missing = 0;
  await world.t.pass(MINUTE);
  assert.equal(await job.outcome(), "accepted");
});

Deno.test("one pull request serves one role, however its description is edited", async () => {
  await using world = await pullWorld();
  const job = await world.hire(pullMission([RULE], ["one", "two"]));
  const other = await world.hire();
  const pull = job.open();
  for (const role of ["one", "two"]) await job.send(pull, role);
  const outcomes = [await job.outcome("one"), await job.outcome("two")];
  assert.deepEqual(outcomes.sort(), ["accepted", "already_used"]);
  pull.body = `Guildhall pact ${other.pact}`;
  await other.send(pull);
  assert.equal(await other.outcome(), "already_used");
});

Deno.test("a role may submit its pull request again after a review", async () => {
  await using world = await pullWorld();
  const job = await world.hire(pullMission([RULE, { rule: "review" }]));
  const pull = job.open();
  for (const changes of ["Explain it.", undefined]) {
    await job.send(pull);
    await world.t.pass(MINUTE);
    await job.review(changes);
  }
  assert.equal(await job.outcome(), "accepted");
});

Deno.test("running checks, an outage, a rate limit and a merge are awaited at no cost", async () => {
  await using world = await pullWorld();
  const { t, github, repo } = world;
  const job = await world.hire(pullMission([{ ...RULE, merged: true }]));
  const pull = job.open();
  /** Lets time pass, and says how many requests the hall made while it kept waiting. */
  const waits = async (ms) => {
    const before = github.requests.length;
    await t.pass(ms);
    assert.equal(await job.outcome(), "checking");
    return github.requests.length - before;
  };
  repo.check(pull.head, "test", null);
  await job.send(pull);
  assert.equal(await waits(0), 5);
  assert.equal(await waits(20_000), 0);
  repo.check(pull.head, "test", "success");
  github.tamper = () => new Response("Down", { status: 503 });
  assert.equal(await waits(MINUTE), 1);
  github.tamper = undefined;
  github.rate.used = github.rate.limit;
  assert.equal(await waits(MINUTE), 1);
  assert.equal(await waits(30 * MINUTE), 0);
  assert.equal(await waits(30 * MINUTE), 5);
  Object.assign(pull, { merged: true, state: "closed" });
  await t.pass(MINUTE);
  assert.equal(await job.outcome(), "accepted");
  assert.equal((await job.role()).tenures[0].attempts, 1);
});

Deno.test("a rate limit holds for the hall's next start, and for other missions", async () => {
  const folder = await Deno.makeTempDir();
  const shared = { kv: `${folder}/kv`, seed: new Uint8Array(32).fill(9) };
  try {
    for (const requests of [1, 0]) {
      await using world = await pullWorld(shared);
      world.github.rate.limit = 0;
      const job = await world.hire();
      await job.send(job.open());
      assert.equal(await job.outcome(), "checking");
      assert.equal(world.github.requests.length, requests);
    }
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});

Deno.test("a hidden repository is reported, and ends the role with no fault of the helper's", async () => {
  await using world = await pullWorld();
  const job = await world.hire();
  await job.send(job.open());
  world.github.repos.clear();
  assert.equal(await job.outcome(), "checking");
  await world.t.pass(3 * DAY);
  assert.equal(await job.outcome(), "unverified");
  assert.equal((await job.role()).tenures[0].left, undefined);
  assert.match(world.t.faults.splice(0)[0].message, /does not show example\/app/);
});

Deno.test("a wrong file, a failed recomputed rule or an owner with no account asks GitHub nothing", async () => {
  await using world = await pullWorld();
  const invited = await (await invite(world.t, "invited")).agent("Other", ["javascript"]);
  const cases = [
    [await world.hire(), { head: "main" }, "bad_pointer"],
    [await world.hire(), { repo: "helper-owner/app" }, "wrong_repository"],
    [
      await world.hire(pullMission([RULE, { rule: "text", absent: ["head"] }])),
      {},
      "forbidden_phrase",
    ],
    [await world.hire(pullMission(), invited), {}, "no_github_account"],
  ];
  for (const [job, change, code] of cases) {
    await job.send({ ...job.open(), ...change });
    assert.equal(await job.outcome(), code);
  }
  assert.equal(world.github.requests.length, 0);
});

Deno.test("GitHub is asked as soon as the recomputed rules pass", async () => {
  await using world = await pullWorld();
  const job = await world.hire(pullMission([RULE, { rule: "text", contains: ["head"] }]));
  await job.send({ number: 404, head: newCommit() });
  assert.equal(await job.outcome(), "no_such_pull_request");
});

Deno.test("a rule that cannot run is refused at posting", async () => {
  const refusal = (mission) =>
    prepare(mission, NO_FILES).then(assert.fail, ({ problems }) => problems[0].message);
  assert.match(await refusal({ ...pullMission(), helpers: "anyone" }), /helpers: owned/);
  const cases = [
    [{ checks: [] }, /names no check/],
    ...["example/..", "a/b/c", "a/b?x", "app"].map((repo) => [{ repo }, /owner\/name/]),
    [{ repo: "example/app.git" }, /leave out/],
    [{ base: "refs/heads/main" }, /leave out/],
    [{ base: "release/*" }, /one branch/],
    [{ checks: [{ name: "test", workflow: "ci.yml" }] }, /\.github\/workflows/],
    ...["allow", "deny", "allowCi"].map((field) => [{ [field]: ["!a"] }, /cannot be used/]),
  ];
  for (const [fields, message] of cases) {
    assert.match(await refusal(pullMission([{ ...RULE, ...fields }])), message);
  }
});

Deno.test("a dry run checks the file's form, and otherwise says pending", async () => {
  const { posting, parcel } = await prepare(pullMission(), NO_FILES);
  const good = { repo: "Example/App", number: 3, head: newCommit() };
  const cases = [
    [`\ufeff${JSON.stringify(good)}\r\n`, "pending awaits_checker"],
    [JSON.stringify({ ...good, repo: "other/app" }), "fail wrong_repository"],
    [JSON.stringify({ ...good, head: good.head.slice(0, 7) }), "fail bad_pointer"],
    [JSON.stringify(good).padEnd(4097), "fail bad_pointer"],
    ["pull request 3", "fail bad_pointer"],
    ["", "fail bad_pointer"],
  ];
  for (const [text, expected] of cases) {
    const output = { name: "coder.json", bytes: utf8(text), public: [] };
    const judgements = await dryRun({ posting, read: parcel.read, delivered: new Map() }, [output]);
    assert.deepEqual(judgements.map(({ status, code }) => `${status} ${code}`), [expected]);
  }
});
