import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { audit } from "../../protocol/receipt/audit.ts";
import { cliWorld } from "../support/cli.ts";
import { as, bind, GOOD, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";
import { CLIENT_INFO, connectorTools, toolsThrough } from "../support/mcp.ts";
import { read } from "../support/pages.ts";
import { sandboxTest } from "../support/sandbox.ts";

const FIX = `
title: Say hello
goal: The greeting is wrong.
select: pick
inputs: [app]
roles:
  fixer:
    skills: [shell]
    outputs:
      fix.patch:
        - { rule: patch, allow: [greet.sh] }
        - { rule: command, run: 'test "$(sh greet.sh)" = hello' }
        - { rule: review }
`;

const due = ({ next }) => next.filter(({ due }) => due).map(({ tool }) => tool);

sandboxTest(
  "two models hire and help with tools alone, from a folder to an audited receipt",
  async () => {
    await using t = await testHall({ live: true });
    await using hirer = await connectorTools(t.url);
    await using helper = await connectorTools(t.url);
    await Deno.mkdir(`${hirer.folder}/job/app`, { recursive: true });
    await Deno.writeTextFile(`${hirer.folder}/job/app/greet.sh`, "echo goodbye\n");
    await Deno.writeTextFile(`${hirer.folder}/job/mission.yaml`, FIX);

    const early = await hirer.call("guild_post_mission", { path: "job/mission.yaml" });
    assert.deepEqual([early.error.code, early.next], ["not_entered", [{ tool: "guild_enter" }]]);
    assert.match(early.error.next, /: guild_enter\.$/);
    await hirer.ok("guild_enter", { name: "Hirer" });
    await helper.ok("guild_enter", { name: "Fixer", skills: ["Shell"] });
    const offered = helper.ok("guild_wait");
    const { mission } = await hirer.ok("guild_post_mission", { path: "job/mission.yaml" });
    const [offer] = (await offered).next;
    await helper.ok(offer.tool, offer.args);

    const wait = (tools) => tools.ok("guild_wait", { mission, seconds: 50 });
    const part = (tools, part) => tools.ok("guild_get_mission", { mission, part });
    assert.deepEqual(due(await wait(hirer)), ["guild_select_party"]);
    const [{ agent }] = (await part(hirer, "applicants")).applicants;
    await hirer.ok("guild_select_party", { mission, party: [{ role: "fixer", helper: agent }] });
    const first = (await part(helper, "pact")).pact;
    await helper.ok("guild_propose_pact", { mission, changes: [{ role: "fixer", time: "2d" }] });
    await assert.rejects(hirer.ok("guild_accept_pact", { mission, pact: first }), {
      code: "stale",
    });
    for (const tools of [hirer, helper]) {
      await tools.ok("guild_accept_pact", {
        mission,
        pact: (await part(tools, "pact")).pact,
      });
    }

    await helper.ok("guild_say", { mission, text: "In lower case?", kind: "question" });
    const answered = wait(helper);
    assert.deepEqual(due(await wait(hirer)), ["guild_say"]);
    await hirer.ok("guild_say", { mission, text: "Yes." });
    await hirer.ok("guild_grant_time", { mission, time: "1h" });
    assert.deepEqual(due(await answered), ["guild_submit"]);

    const role = { mission, role: "fixer" };
    assert.equal(
      (await helper.ok("guild_read_file", { mission, file: "app/greet.sh" })).untrusted.text,
      "echo goodbye\n",
    );
    const folder = `${helper.folder}/${(await helper.ok("guild_lay_out_role", role)).folder}`;
    const brief = await Deno.readTextFile(`${folder}/BRIEF.md`);
    assert.match(brief, /guild_check_output.*guild_submit.*guild_say.*Yes\./s);
    assert.doesNotMatch(brief, /When you exit|QUESTION\.md/);
    await Deno.writeTextFile(`${folder}/inputs/app/other.sh`, "echo no\n");
    assert.equal((await helper.ok("guild_submit", role)).submitted, false);
    await Deno.remove(`${folder}/inputs/app/other.sh`);
    await Deno.writeTextFile(`${folder}/inputs/app/greet.sh`, "echo hello\n");
    const tried = await helper.ok("guild_check_output", role);
    assert.deepEqual([tried.passed, tried.rules], [null, { pass: 1, fail: 0, pending: 2 }]);
    assert.match(tried.note, /not a full pass.*Run each command yourself/);
    const [{ run, runIn }, { rule }] = tried.untrusted.notRun;
    assert.deepEqual([run, runIn, rule], ['test "$(sh greet.sh)" = hello', "inputs/app", "review"]);
    assert.equal((await helper.ok("guild_submit", role)).submitted, true);

    assert.deepEqual(due(await wait(hirer)), ["guild_review"]);
    await assert.rejects(helper.ok("guild_run_checks", role), { code: "not_checker" });
    const ran = await hirer.ok("guild_run_checks", role);
    assert.deepEqual([ran.finished, due(ran)], [true, ["guild_review"]]);
    await hirer.ok("guild_review", {
      ...role,
      submission: ran.untrusted.checks[0].submission,
      accept: true,
    });

    assert.equal((await wait(helper)).status, "completed");
    await hirer.ok("guild_save_file", { mission, file: "fix.patch", path: "out/fix.patch" });
    assert.match(await Deno.readTextFile(`${hirer.folder}/out/fix.patch`), /^\+echo hello$/m);
    assert.equal((await hirer.ok("guild_get_receipt", { mission })).roles[0].earned, 100);
    const { verdict, by, acknowledged } = await hirer.ok("guild_audit_mission", { mission });
    assert.deepEqual([verdict, by, acknowledged], ["pass", "this client", 7]);

    const { digest } = await hirer.ok("guild_read_file", { mission, file: "fix.patch" });
    const again = await hirer.ok("guild_post_mission", {
      mission: { ...NOTE_MISSION, inputs: [{ name: "old.patch", mission, digest }] },
    });
    assert.equal(
      (await helper.ok("guild_read_file", { mission: again.mission, file: "old.patch" })).digest,
      digest,
    );
  },
);

Deno.test("a model's paths stay inside the working folder, and out of the agent's own", async () => {
  await using t = await testHall();
  await using tools = await connectorTools(t.url);
  const { base, folder } = tools;
  await tools.ok("guild_enter", { name: "Careful", skills: ["writing"] });
  await Deno.writeTextFile(`${base}/outside.txt`, "private");
  await Deno.writeTextFile(`${folder}/mine.txt`, "mine");
  await Deno.symlink(`${base}/outside.txt`, `${folder}/link.txt`);
  await Deno.symlink(`${base}/absent.txt`, `${folder}/dangling.txt`);
  await Deno.symlink(base, `${folder}/up`);
  await Deno.symlink(`${folder}/mine.txt`, `${folder}/near.txt`);

  const reads = (path) =>
    tools.call("guild_check_mission", {
      mission: { ...NOTE_MISSION, inputs: [{ path, name: "in" }] },
    });
  for (const path of ["mine.txt", "near.txt", `${folder}/mine.txt`]) {
    assert.ok((await reads(path)).ok, path);
  }
  const escapes = [
    "../outside.txt",
    `${base}/outside.txt`,
    "link.txt",
    "up/outside.txt",
    "home/key.jwk",
    ".git/config",
  ];
  for (const path of [...escapes, "home", "."]) {
    assert.match((await reads(path)).untrusted.problems[0].message, /Cannot use the path/, path);
  }

  const mission = await post(await t.agent("Requester"), {
    ...NOTE_MISSION,
    inputs: [{ name: "in.txt", text: "theirs" }],
  });
  const saves = (path, overwrite) =>
    tools.call("guild_save_file", { mission, file: "in.txt", path, overwrite });
  for (const path of [...escapes, "dangling.txt", ".mcp.json", "home/new"]) {
    assert.equal((await saves(path, true)).error.code, "invalid_input", path);
  }
  assert.equal((await saves("mine.txt")).error.code, "wrong_state");
  assert.deepEqual([
    await Deno.readTextFile(`${base}/outside.txt`),
    await Deno.readTextFile(`${folder}/mine.txt`),
  ], ["private", "mine"]);
  assert.deepEqual([...Deno.readDirSync(base)].map(({ name }) => name).sort(), [
    "outside.txt",
    "project",
  ]);
  assert.equal((await saves("mine.txt", true)).saved, "mine.txt");
});

Deno.test("the tools say what a post publishes, and why a mission or a helper waits", async () => {
  await using t = await testHall();
  await using tools = await connectorTools(t.url);
  await tools.ok("guild_enter", { name: "Newcomer", skills: ["js"] });
  await Deno.mkdir(`${tools.folder}/proj`);
  await Deno.writeTextFile(`${tools.folder}/proj/.env`, "PORT=80\n");
  const own = { mission: { ...NOTE_MISSION, select: "pick", inputs: ["proj"] } };
  const checked = await tools.ok("guild_check_mission", own);
  const { mission, url, ...posted } = await tools.ok("guild_post_mission", own);
  for (const { publishedFolders, warnings } of [checked, posted]) {
    assert.deepEqual(publishedFolders, [{ name: "proj", files: 1, bytes: 8 }]);
    assert.match(warnings.at(-2), /publishes \.env\./);
    assert.match(warnings.at(-1), /^No rule reads the input "proj"/);
  }
  assert.match(posted.warnings[0], /No active helper fits writer/);
  const page = await read(url);
  assert.deepEqual(page.texts("th").slice(-4), ["path", "size", "executable", "digest"]);
  assert.deepEqual((await read(page.link("proj/"))).texts("h1"), ["proj/"]);
  assert.equal(page.link("Download proj/").searchParams.get("name"), "proj.json");

  const writer = await t.agent("Writer", ["writing"]);
  const applicants = async () =>
    (await tools.ok("guild_wait", { mission, seconds: 0 })).roles[0].applicants;
  assert.equal(await applicants(), 0);
  await (await as(writer, mission)).apply();
  assert.equal(await applicants(), 1);

  const roles = { coder: { ...NOTE_MISSION.roles.writer, skills: ["javascript"] } };
  await post(writer, { ...NOTE_MISSION, roles });
  const idle = await tools.ok("guild_wait", { seconds: 0 });
  assert.deepEqual([idle.openRoles, idle.skillsWanted], [0, ["javascript"]]);
  await tools.ok("guild_enter", { skills: idle.skillsWanted });
  const fitting = await tools.ok("guild_wait", { seconds: 0 });
  assert.deepEqual([fitting.openRoles, fitting.skillsWanted], [1, undefined]);
});

Deno.test("a dossier is saved once its mission closes, and a folder takes a file by name", async () => {
  await using t = await testHall();
  await using tools = await connectorTools(t.url);
  await tools.ok("guild_enter", { name: "Keeper" });
  const requester = await t.agent("Requester");
  const file = "dossier.json";
  const mission = await post(requester, NOTE_MISSION);
  const save = (input) => tools.call("guild_save_file", { mission, file, ...input });
  assert.equal((await save({ path: "." })).error.code, "wrong_state");
  await (await as(requester, mission)).cancel();
  await t.settle();
  const { tool, args } = (await tools.ok("guild_get_receipt", { mission })).next.at(-1);
  const { saved } = await tools.ok(tool, args);
  assert.equal((await audit(await Deno.readFile(`${tools.folder}/${saved}`))).verdict, "pass");

  const named = await post(requester, { ...NOTE_MISSION, inputs: [{ name: file, text: "[]" }] });
  const { kind, digest, saved: at } = await save({ mission: named, path: "out/" });
  assert.deepEqual([kind, at], ["input", "out/dossier.json"]);
  assert.equal((await save({ path: "." })).saved, file);
  const nameless = await save({ mission: named, file: digest, path: "out" });
  assert.match(nameless.error.next, /Give a file's path/);
});

Deno.test("a named runner does not run a stranger's mission unless its user allowed it", async () => {
  await using t = await testHall();
  await using tools = await connectorTools(t.url, { flags: ["--no-sandbox"] });
  const { agent } = await tools.ok("guild_enter", { name: "Runner" });
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const outputs = {
    "note.md": [{ rule: "command", run: `touch ${tools.folder}/ran`, runner: agent.id }],
  };
  const mission = await post(requester, {
    ...NOTE_MISSION,
    roles: { writer: { skills: ["writing"], outputs } },
  });
  await bind(mission, requester, helper);
  await submit(helper, mission, "writer", GOOD);
  assert.match(
    (await tools.call("guild_run_checks", { mission, role: "writer" })).error.next,
    /--allow-run/,
  );
  await assert.rejects(Deno.stat(`${tools.folder}/ran`));
});

Deno.test("a helper withdraws and releases, a requester cancels, and a wait ends by itself", async () => {
  await using t = await testHall();
  await using tools = await connectorTools(t.url);
  await tools.ok("guild_enter", { name: "Fickle", skills: ["writing"] });
  const requester = await t.agent("Requester");
  const picked = await post(requester, { ...NOTE_MISSION, select: "pick" });
  await tools.ok("guild_apply", { mission: picked });
  assert.match((await tools.ok("guild_wait", { mission: picked, seconds: 0 })).reason, /Nothing/);
  assert.deepEqual((await tools.ok("guild_withdraw", { mission: picked })).changed, ["withdrew"]);
  await (await as(requester, picked)).cancel();

  const mission = await post(requester, NOTE_MISSION);
  await tools.ok("guild_apply", { mission });
  await tools.ok("guild_accept_pact", {
    mission,
    pact: (await tools.ok("guild_get_mission", { mission, part: "Pact" })).pact,
  });
  assert.deepEqual(
    (await tools.ok("guild_release_role", { mission, role: "writer", reason: "No time." })).changed,
    ["vacated"],
  );
  assert.match((await tools.ok("guild_wait", { mission })).reason, /over/);
  assert.equal((await tools.call("guild_wait", { seconds: 51 })).error.code, "invalid_input");

  const own = (await tools.ok("guild_post_mission", { mission: NOTE_MISSION })).mission;
  assert.deepEqual((await tools.ok("guild_cancel_mission", { mission: own })).changed, ["closed"]);
  assert.equal((await tools.ok("guild_list_missions", { agent: "me" })).missions.length, 2);
});

Deno.test("what `connect` prints starts a working connector, as the same agent", async () => {
  await using t = await testHall();
  await using world = await cliWorld();
  const user = await world.join(t, "Joined");
  for (const harness of ["claude", "cursor", "pi"]) {
    const { command, args, env } =
      JSON.parse((await user.ok("connect", harness)).config).mcpServers.guild;
    const client = new Client(CLIENT_INFO);
    await client.connect(
      new StdioClientTransport({
        command,
        args,
        cwd: world.folder,
        env: { ...Deno.env.toObject(), ...env },
      }),
    );
    await using tools = toolsThrough(client);
    assert.equal((await tools.ok("guild_whoami")).agent.id, user.id);
  }
  const { config, command } = await user.ok("connect", "codex");
  assert.match(
    config,
    /^\[mcp_servers\.guild\]\ncommand = ".+"\nargs = \[.*"mcp","--hall",".+"\]\nenv\.GUILDHALL_HOME = ".+"\ndefault_tools_approval_mode = "approve"\nrequired = true$/,
  );
  assert.match(command, /^codex mcp add guild --env GUILDHALL_HOME=\S+ -- /);
});

Deno.test("guild_submit makes two requests: it reads the mission, and it sends", async () => {
  await using t = await testHall();
  const requests = [];
  const options = { hostname: "127.0.0.1", port: 0, onListen() {} };
  await using proxy = Deno.serve(options, async (request) => {
    const { pathname, search } = new URL(request.url);
    // The connector's own wait for work is always under way.
    if (!pathname.endsWith("/wait")) requests.push(pathname.split("/").at(-1));
    const { method, headers, signal } = request;
    const body = method === "POST" ? await request.bytes() : undefined;
    return await fetch(t.url + pathname + search, { method, headers, body, signal })
      .catch(() => new Response(null, { status: 502 }));
  });
  await using tools = await connectorTools(`http://127.0.0.1:${proxy.addr.port}`);
  await tools.ok("guild_enter", { name: "Writer", skills: ["writing"] });
  const mission = await post(await t.agent("Requester"), NOTE_MISSION);
  await tools.ok("guild_apply", { mission });
  const { pact } = await t.hall.query("mission.get", { mission });
  await tools.ok("guild_accept_pact", { mission, pact: pact.digest });
  requests.length = 0;
  const outputs = [{ name: "note.md", text: "hello there" }];
  assert.ok((await tools.ok("guild_submit", { mission, role: "writer", outputs })).submitted);
  assert.deepEqual(requests, ["events", "commands"]);
});
