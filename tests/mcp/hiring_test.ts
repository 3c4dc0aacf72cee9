import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { BatchFolder } from "../../cli/hire/plan.ts";
import { Home } from "../../cli/home/home.ts";
import { draftOf } from "../../protocol/mission/state.ts";
import { until } from "../support/cli.ts";
import { as, NOTE_MISSION, submit, testHall } from "../support/hall.ts";
import { connectorTools } from "../support/mcp.ts";
import { sandboxTest } from "../support/sandbox.ts";

const TEST = "node --test";
const word = (name) =>
  `test("mends ${name}", () => assert.equal(fs.readFileSync("${name}.txt", "utf8"), "right\\n"));\n`;
const FILES = {
  "a.txt": "wrong\n",
  "b.txt": "wrong\n",
  "words.test.mjs": 'import assert from "node:assert";\nimport fs from "node:fs";\n' +
    `import test from "node:test";\n${word("a")}${word("b")}test("keeps", () => {});\n`,
};
/** It asks about the first task, and gets any other wrong. */
const HELPER = `
if grep -q 'Mend a' BRIEF.md; then
  if grep -q 'In lower case' BRIEF.md; then echo right >inputs/repo/a.txt
  else echo 'WHICH CASE?' >QUESTION.md; fi
else echo other >inputs/repo/b.txt; fi`;
const TASKS = [
  { id: "a", task: "Mend a", fix: ["mends a"] },
  { id: "b", task: "--no-sandbox", fix: ["mends b"] },
];

const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=T", "-c", "user.email=t@example.com", ...args], {
    cwd,
    encoding: "utf8",
  });

async function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    await Deno.mkdir(dirname(`${folder}/${path}`), { recursive: true });
    await Deno.writeTextFile(`${folder}/${path}`, text);
  }
}

async function repository(folder) {
  await write(folder, FILES);
  git(folder, "init", "--quiet");
  git(folder, "add", ...Object.keys(FILES));
  git(folder, "commit", "--quiet", "-m", "Start");
}

async function waitFor(tools, batch, holds) {
  for (;;) {
    const answer = await tools.ok("guild_get_batch", { batch });
    if (holds(answer)) return answer;
    assert.ok(["starting", "running"].includes(answer.state), JSON.stringify(answer));
  }
}

const hasEnded = ({ state }) => state === "ended";

sandboxTest(
  "with no hall, a model hires, answers a helper, retries, and gets branches",
  async () => {
    await using tools = await connectorTools(undefined, { flags: ["--run", HELPER] });
    const { folder } = tools;
    await repository(folder);
    assert.match((await tools.call("guild_whoami")).error.next, /guildhall join/);

    const unsound = await tools.call("guild_hire", {
      tasks: [{ task: "Mend it", fix: ["keeps"] }],
      test: TEST,
    });
    assert.match(JSON.stringify(unsound.untrusted.problems), /keeps/);

    const started = await tools.ok("guild_hire", { tasks: TASKS, test: TEST, merge: "all" });
    const { batch } = started;
    assert.equal(started.state, "running");
    assert.match(started.untrusted.notes.join(), /2 to fix and 1 to keep/);
    assert.doesNotMatch(JSON.stringify(started), /signin/);
    assert.equal((await tools.call("guild_retry_batch", { batch })).error.code, "wrong_state");

    const { untrusted, ...asked } = await waitFor(
      tools,
      batch,
      ({ next }) => next[0]?.tool === "guild_say",
    );
    assert.match(untrusted.tasks[0].question, /WHICH CASE/);
    assert.doesNotMatch(JSON.stringify(asked), /WHICH CASE/);
    await tools.ok("guild_say", { ...asked.next[0].args, text: "In lower case." });

    const ended = await waitFor(tools, batch, hasEnded);
    const [failed, done] = ended.untrusted.tasks;
    assert.deepEqual([ended.completed, ended.failed, ended.merge.merged], [1, 1, 1]);
    assert.match(failed.why.join(), /mends b/);
    assert.equal(done.branch, `guild/${batch}/a`);
    const { mission } = done;
    assert.equal((await tools.ok("guild_make_branch", { mission, branch: "mine" })).made, true);
    for (const branch of [done.branch, "all", "mine"]) {
      assert.equal(git(folder, "show", `${branch}:a.txt`), "right\n");
    }
    assert.equal(await Deno.readTextFile(`${folder}/a.txt`), "wrong\n");

    await tools.ok(ended.next[0].tool, ended.next[0].args);
    const again = (await waitFor(tools, batch, hasEnded)).untrusted.tasks;
    assert.deepEqual(
      again.map((task) => task.mission === mission),
      [false, true],
    );
    assert.notEqual(again[0].mission, failed.mission);

    // As if the user had begun it, with flags or a repository that the connector was not given.
    const kept = new BatchFolder(new Home(`${folder}/home`), batch);
    const plan = await kept.plan();
    await kept.keepPlan({ ...plan, flags: { ...plan.flags, sandbox: false } });
    await assert.rejects(tools.ok("guild_retry_batch", { batch }), /other flags/);
    await kept.keepPlan({ ...plan, repo: tools.base });
    for (const tool of ["guild_retry_batch", "guild_get_batch"]) {
      await assert.rejects(tools.ok(tool, { batch }), /outside the working folder/);
    }
    await assert.rejects(tools.ok("guild_read_file", { mission, file: "fix.patch" }), /no hall/);
  },
);

Deno.test("hiring takes no flag from a model, and no path outside the working folder", async () => {
  await using tools = await connectorTools(undefined, { flags: ["--run", "true"] });
  const { base, folder } = tools;
  await repository(base);
  await repository(`${folder}/app`);
  await Deno.symlink(base, `${folder}/up`);
  await write(base, { "tasks.md": "- Mend a\n" });
  await write(folder, { "tasks.csv": "task,hidden\nMend a,up\n" });
  git(`${folder}/app`, "branch", "release");
  const asked = { tasks: TASKS, test: TEST, repo: "app" };
  const hiding = (hidden) => ({ tasks: [{ task: "Mend a", hidden }] });
  for (
    const [input, why] of [
      ...["sandbox", "share", "env", "secret", "wrapper", "run", "with", "allowGit"]
        .map((flag) => [{ [flag]: "x" }, new RegExp(flag)]),
      [{ repo: ".." }, /leads outside/],
      [{ repo: "up" }, /leads outside/],
      [{ repo: "." }, /begins outside/],
      [hiding("up"), /leads outside/],
      [hiding("home"), /agent's own folder/],
      [hiding("."), /agent's own folder/],
      [{ tasks: undefined, each: "../tasks.md" }, /leads outside/],
      [{ tasks: undefined, each: "tasks.csv" }, /leads outside/],
      [{ tasks: undefined }, /either/],
      [{ name: "--no-sandbox" }, /a batch's name/],
      [{ merge: "release" }, /release exists/],
    ]
  ) {
    const { error, untrusted } = await tools.call("guild_hire", { ...asked, ...input });
    assert.match(JSON.stringify([error, untrusted]), why);
  }
  await assert.rejects(tools.ok("guild_make_branch", { mission: "x", repo: "up" }), /outside/);
});

sandboxTest("a batch stops when its connector is killed", async () => {
  await using tools = await connectorTools(undefined, { flags: ["--run", "sleep 100"] });
  await repository(tools.folder);
  const { batch } = await tools.ok("guild_hire", { tasks: TASKS, test: TEST });
  const kept = new BatchFolder(new Home(`${tools.folder}/home`), batch);
  assert.equal(await kept.isRunning(), true);
  Deno.kill(tools.client.transport.pid, "SIGKILL");
  await until(async () => !await kept.isRunning());
});

const SCRIPTED = {
  ...NOTE_MISSION,
  presign: true,
  roles: {
    writer: { skills: ["writing"], outputs: { "job.sh": [{ rule: "command", run: "sh job.sh" }] } },
  },
};

async function delivered(t, tools, script) {
  await tools.ok("guild_enter", { name: "Hirer" });
  const helper = await t.agent("Helper", ["writing"]);
  const posted = await tools.ok("guild_post_mission", { mission: SCRIPTED });
  const moves = await as(helper, posted.mission);
  await moves.apply();
  await moves.accept(draftOf(await moves.mirror.sync()).digest);
  await submit(helper, posted.mission, "writer", { "job.sh": script });
  return { ...posted, helper };
}

sandboxTest(
  "the connector runs each attempt at its own mission unasked, in the sandbox",
  async () => {
    await using t = await testHall({ live: true });
    await using tools = await connectorTools(t.url);
    const { mission, helper } = await delivered(t, tools, "exit 1");
    const role = async () => (await t.hall.query("mission.get", { mission })).roles[0];
    await until(async () => (await role()).status === "working");
    await submit(helper, mission, "writer", { "job.sh": `test ! -e ${tools.folder}/home` });
    assert.equal((await tools.ok("guild_wait", { mission })).status, "completed");
  },
);

Deno.test("with no sandbox, the connector says so at the post and when work waits", async () => {
  await using t = await testHall({ live: true });
  await using tools = await connectorTools(t.url, { env: { PATH: "" } });
  const { mission, warnings } = await delivered(t, tools, "exit 0");
  assert.match(warnings[0], /Nothing can be run here.*sandbox/);
  const { reason, next } = await tools.ok("guild_wait", { mission });
  assert.match(reason, /could not run.*sandbox/);
  await assert.rejects(tools.ok(next[0].tool, { mission, role: "writer" }), { code: "no_sandbox" });
});
