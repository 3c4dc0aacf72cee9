import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { diskFiles } from "../../cli/files/read_mission.ts";
import { sampleTokens } from "../../protocol/safety/test_samples.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { digestOf } from "../../protocol/trust/digest.ts";
import { cliWorld, exists, ROOT, until } from "../support/cli.ts";
import { bind, post, submit, testHall } from "../support/hall.ts";
import { sandboxTest } from "../support/sandbox.ts";

const SHARE_DENO = ["--share", Deno.execPath()];

function missionOf(outputs, rest = {}) {
  const roles = { coder: { skills: ["code"], outputs } };
  return { title: "Write a script", goal: "It runs.", replacements: 0, roles, ...rest };
}

/** A hall, a requester at the command line, and a helper that submits whatever it is given. */
async function stage() {
  const stack = new AsyncDisposableStack();
  const hall = stack.use(await testHall({ live: true }));
  const world = stack.use(await cliWorld());
  const requester = await world.join(hall, "Requester");
  const helper = await hall.agent("Helper", ["code"]);
  const view = (mission) => hall.hall.query("mission.get", { mission });
  return {
    ...{ hall, world, requester, helper, view },
    /** Posts and follows a mission, whose one role the helper takes. */
    async open(data, ...flags) {
      const file = await world.write("mission.json", { ...data, presign: true });
      const following = requester.spawn("post", file, "--wait", "--json", ...flags);
      stack.defer(() => following.stop("SIGKILL"));
      const [, id] = await following.line(/Posted (\w+)/);
      await bind(id, { hall: hall.hall, id: requester.id }, helper);
      return { id, following };
    },
    /** Submits, and gives the role once the verdict is in. */
    async attempt(id, outputs) {
      await submit(helper, id, "coder", outputs);
      return until(async () => {
        const [role] = (await view(id)).roles;
        return role.status !== "checking" && role;
      });
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

const reasonOf = ({ submission }) => submission.reasons.map(({ message }) => message).join("\n");
const outcomeOf = ({ checks }) => checks.map(({ code }) => code).join();

sandboxTest("a runner reports each way to fail, and keeps its key and secrets", async (t) => {
  await using s = await stage();
  const [[, token]] = sampleTokens();
  const rule = { rule: "command", run: "sh job.sh" };
  const { id, following } = await s.open(
    missionOf({ "job.sh": [rule] }, { attempts: 10 }),
    ...["--env", "DATABASE=plum orchard 77", "--share", dirname(s.requester.home)],
  );
  const run = (script) => s.attempt(id, { "job.sh": script });

  await t.step("the key cannot be read, even under a shared folder", async () => {
    const key = join(s.requester.home, "key.jwk");
    const { d } = JSON.parse(await Deno.readTextFile(key));
    const reason = reasonOf(await run(`ln -s '${key}' link; cat '${key}' link`));
    assert.match(reason, /key\.jwk: No such file/);
    assert.ok(!reason.includes(d));
  });
  await t.step("the log's end reaches the helper without its secrets", async () => {
    const halves = `'${token.slice(0, 3)}''${token.slice(3)}'`;
    const role = await run(`seq 5000; echo ${halves}; echo "at $DATABASE"; echo 2 failed; exit 3`);
    assert.equal(outcomeOf(role), "nonzero_exit");
    assert.match(reasonOf(role), /^job\.sh: the command exited with 3/);
    assert.match(
      reasonOf(role),
      /\n5000\n\(a line is withheld: credential\)\nat \(\$DATABASE is withheld\)\n2 failed$/,
    );
  });
  await t.step("endless output is cut off", async () => {
    const role = await run("yes");
    assert.equal(outcomeOf(role), "output_limit");
    assert.match(reasonOf(role), /wrote over 8388608 bytes/);
  });
  await t.step("a helper cannot pass its failure off as a missing program", async () => {
    assert.equal(outcomeOf(await run("echo 'sh: not found'; exit 127")), "nonzero_exit");
    assert.equal(outcomeOf(await run("frobnicate-all")), "nonzero_exit");
  });
  await t.step("a pass signs the exit status and the log's digest", async () => {
    assert.equal((await run("echo fine")).status, "accepted");
    await following.exit(0);
    const { events } = await s.hall.dossier(id);
    const { signer, body } = events.findLast(({ command }) => command.payload.body.results)
      .command.payload;
    assert.equal(signer, s.requester.id);
    assert.deepEqual(body.results[0].ran, { exit: 0, log: digestOf(utf8("fine\n")) });
  });
});

sandboxTest("a command that does not end fails at its timeout", async () => {
  await using s = await stage();
  const rule = { rule: "command", run: "sh job.sh", timeout: "3s" };
  const { id } = await s.open(missionOf({ "job.sh": [rule] }));
  const role = await s.attempt(id, { "job.sh": "sleep 600" });
  assert.equal(outcomeOf(role), "timeout");
  assert.match(reasonOf(role), /ran past 3s/);
});

sandboxTest("setup has the network and not the work; run has the work and no network", async () => {
  await using s = await stage();
  const asked = [];
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    asked.push(new URL(request.url).pathname);
    return new Response("a dependency");
  });
  const get = (path) =>
    `'${Deno.execPath()}' eval 'console.log(await (await fetch("http://127.0.0.1:${server.addr.port}/${path}")).text())'`;
  const setup = `test ! -e note.txt && ${get("setup")} > fetched`;
  const run = `grep dependency fetched && test -e note.txt && ${get("run")}`;
  const mission = missionOf({ "note.txt": [{ rule: "command", setup, run }] });
  const { id } = await s.open(mission, ...SHARE_DENO);
  assert.match(reasonOf(await s.attempt(id, { "note.txt": "x" })), /a dependency[^]*refused/i);
  assert.deepEqual(asked, ["/setup"]);
});

for (
  const [what, rule, said] of [
    ["a failed setup", { setup: 'test -n "$READY"', run: "true" }, /setup exited with 1/],
    ["a missing program", { run: 'test -n "$READY" || frobnicate-all' }, /lacks the program frob/],
  ]
) {
  sandboxTest(`${what} spends no attempt, and a mended runner passes the same work`, async () => {
    await using s = await stage();
    const mission = missionOf({ "note.txt": [{ rule: "command", ...rule }] }, { attempts: 1 });
    const { id, following } = await s.open(mission);
    await submit(s.helper, id, "coder", { "note.txt": "x" });
    assert.match((await until(async () => (await s.view(id)).messages[0])).text, said);
    await following.stop("SIGKILL");
    assert.equal((await s.view(id)).roles[0].status, "checking");
    assert.equal((await s.requester.ok("follow", id, "--env", "READY=1")).outcome, "completed");
  });
}

sandboxTest("patches apply in order, also to another output", async () => {
  await using s = await stage();
  const change = (from, to) => `--- a/list.txt\n+++ b/list.txt\n${from}\n${to}\n`;
  const patch = { rule: "patch", target: "list.txt" };
  const { id } = await s.open(missionOf({
    "list.txt": [{ rule: "command", run: 'test "$(cat list.txt | xargs)" = "A b c D"' }],
    "one.patch": [patch],
    "two.patch": [patch],
  }));
  const role = await s.attempt(id, {
    "list.txt": "a\nb\nc\nd\n",
    "one.patch": change("@@ -1,2 +1,2 @@", "-a\n+A\n b"),
    "two.patch": change("@@ -3,2 +3,2 @@", " c\n-d\n+D"),
  });
  assert.equal(role.status, "accepted");
});

sandboxTest("a named runner runs somebody else's command only with --allow-run", async () => {
  await using s = await stage();
  const [runner, poster] = [s.requester, await s.hall.agent("Poster")];
  const rule = { rule: "command", run: "test -s note.txt", runner: runner.id };
  const id = await post(poster, missionOf({ "note.txt": [rule] }));
  await bind(id, poster, s.helper);
  await submit(s.helper, id, "coder", { "note.txt": "x" });
  const watching = runner.spawn("follow", id);
  await watching.line(/--allow-run/);
  await watching.stop("SIGKILL");
  assert.doesNotMatch(watching.stderr, /Running the command/);
  assert.equal((await s.view(id)).roles[0].status, "checking");
  const { roles } = await runner.ok("follow", id, "--allow-run");
  assert.deepEqual([roles[0].status, roles[0].checks[0].by], ["accepted", runner.id]);
});

Deno.test("with no sandbox, nothing is posted or applied for", async () => {
  await using hall = await testHall();
  await using world = await cliWorld();
  const user = await world.join(hall, "User", ["code"], { PATH: world.path("empty") });
  const mission = missionOf({ "note.txt": [{ rule: "command", run: "true" }] });
  const file = await world.write("mission.json", mission);
  const waiting = await post(await hall.agent("Other"), mission);
  for (const args of [["post", file, "--wait"], ["work", "--from", "anyone", "--run", "true"]]) {
    const { error } = (await user.spawn(...args, "--json").exit(2)).json;
    assert.equal(error.code, "no_sandbox");
    assert.match(error.next, /--wrapper.*--no-sandbox/);
  }
  const { missions } = await hall.hall.query("mission.list", {});
  assert.deepEqual(missions.map(({ id }) => id), [waiting]);
  assert.deepEqual((await hall.hall.query("mission.get", { mission: waiting })).applicants, []);
});

sandboxTest("a work command cannot read the key, nor have it sent through a link", async (t) => {
  await using hall = await testHall({ live: true });
  await using world = await cliWorld();
  const requester = await hall.agent("Requester");
  const outputs = { "key.jwk": [{ rule: "text", words: { min: 1 } }] };
  const ways = {
    "by reading it": ['cat "$KEYS/key.jwk" ../../../key.jwk > outputs/key.jwk', /No such file/],
    "as an output": ['ln -sf "$KEYS/key.jwk" outputs/key.jwk', /key\.jwk.*link/],
    "as the folder of outputs": ['rm -r outputs; ln -s "$KEYS" outputs', /outputs.*link/],
    "as a question": ['ln -sf "$KEYS/key.jwk" QUESTION.md', /QUESTION\.md.*link/],
  };
  for (const [index, [way, [command, refusal]]] of Object.entries(ways).entries()) {
    await t.step(way, async () => {
      const helper = await world.join(hall, `Helper ${index}`, ["code"]);
      const { d } = JSON.parse(await Deno.readTextFile(join(helper.home, "key.jwk")));
      const terms = { presign: true, helpers: [helper.id] };
      const mission = await post(requester, missionOf(outputs, terms));
      const work = helper.spawn(
        ...["work", "--from", "anyone", "--env", `KEYS=${helper.home}`, "--run", command],
      );
      await work.line(/not submitted/);
      await work.stop("SIGKILL");
      assert.match(work.stderr, refusal);
      const view = await hall.hall.query("mission.get", { mission });
      assert.equal(view.roles[0].submission, undefined);
      assert.ok(!(work.stderr + JSON.stringify(view)).includes(d));
    });
  }
});

sandboxTest("edits to a git input become the patch, once cloning is allowed", async () => {
  await using world = await cliWorld();
  await world.write("repo/src/answer", "41\n");
  await world.write("repo/src/old", "unused\n");
  await world.write("repo/.gitignore", "*.log\n");
  const script = "git init -q && git add . && git -c user.name=Test -c commit.gpgsign=false " +
    "-c user.email=test@example.com commit -qm Start && git rev-parse HEAD";
  const made = await new Deno.Command("sh", { args: ["-c", script], cwd: world.path("repo") })
    .output();
  const commit = new TextDecoder().decode(made.stdout).trim();
  const run = "grep -x 42 src/answer && test ! -e src/old && src/new.sh";
  const file = await world.write(
    "mission.json",
    missionOf({ "fix.patch": [{ rule: "patch", allow: ["src/**"] }, { rule: "command", run }] }, {
      inputs: [{ name: "code", git: world.path("repo"), commit }],
    }),
  );
  const edit = "cd inputs/code; echo 42 > src/answer; rm src/old; echo x > build.log; " +
    "echo true > src/new.sh; chmod +x src/new.sh";
  const refused = world.user("wary").spawn("try", file, "--run", edit, "--out", "none");
  const allowed = ["--allow-git", world.path("repo"), "--out", "out"];
  await world.user("user").ok("try", file, "--run", edit, ...allowed);
  const patch = await Deno.readTextFile(world.path("out/fix.patch"));
  assert.deepEqual(patch.match(/(?<=^diff --git a\/)\S+/gm), [
    "src/answer",
    "src/new.sh",
    "src/old",
  ]);
  assert.equal(await Deno.readTextFile(world.path("repo/src/answer")), "41\n");
  assert.match((await refused.exit(1)).stderr, /will not clone .* local path/);
  assert.ok(!await exists(world.path("none/fix.patch")));
});

sandboxTest("check works in a role's folder, against the inputs as they were given", async () => {
  await using hall = await testHall({ live: true });
  await using world = await cliWorld();
  const files = diskFiles(join(ROOT, "fixtures/missions/label-data"));
  const mission = missionOf({
    "labels.csv": [
      { rule: "covers", source: "tickets.csv", key: "id" },
      { rule: "answers", sealed: "sample.csv", key: "id", field: "label" },
    ],
    "fix.patch": [{ rule: "patch" }, { rule: "review" }],
  }, { presign: true, inputs: ["tickets.csv", "../fix-test/slug"] });
  const id = await post(await hall.agent("Requester"), mission, files);
  const helper = await world.join(hall, "Helper", ["code"]);
  const work = helper.spawn(
    ...["work", "--from", "anyone", "--run"],
    "echo id > inputs/tickets.csv; rm -r inputs/slug/src; touch edited; sleep 600",
  );
  const folder = join(helper.home, "work", id, "coder");
  await until(() => exists(join(folder, "edited")));
  await work.stop("SIGKILL");
  assert.match(
    await Deno.readTextFile(join(folder, "BRIEF.md")),
    /`guildhall check mission\.yaml 'labels\.csv=outputs\/labels\.csv'`/,
  );
  const check = async (labels) => {
    const patch = join(ROOT, "fixtures/missions/fix-test/right/fix.patch");
    const { json } = await world.user("nobody", { GUILDHALL_START_IN: folder })
      .run("check", "mission.yaml", `labels.csv=${labels}`, `fix.patch=${patch}`, "--json");
    return json.results.map(({ status, code }) => `${status} ${code}`);
  };
  const rest = ["pending sample_hidden", "pass ok", "pending awaits_checker"];
  const right = join(ROOT, "fixtures/missions/label-data/right/labels.csv");
  assert.deepEqual(await check(right), ["pass ok", ...rest]);
  const short = await world.write("short.csv", "id,label\n1,bug\n");
  assert.deepEqual(await check(short), ["fail missing_key", ...rest]);
});
