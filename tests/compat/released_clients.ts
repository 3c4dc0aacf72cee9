// Ordinary missions through each kind of client, at a hall of another build.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { succeed } from "../outside/program.ts";
import { CLIENT_INFO, toolsThrough } from "../support/mcp.ts";
import {
  expectAuditPasses,
  expectCompleted,
  ORDINARY,
  partyAt,
  SKILL,
  workOnce,
} from "./worlds.ts";

const REVIEWED = structuredClone(ORDINARY.mission);
REVIEWED.roles.writer.outputs["note.md"].push({ rule: "review" });

/** The commands of `world`, from a post, through a review that asks for changes, to the rankings. */
export async function expectCommands(world, hall) {
  const [requester, helper] = await partyAt(world, hall);
  const { mission } = await requester.ok("post", await world.missionFile({ mission: REVIEWED }));
  const listed = await helper.ok("list", "--status", "recruiting");
  assert.ok(listed.missions.some(({ id }) => id === mission));
  assert.equal((await helper.ok("show", mission)).posting.title, REVIEWED.title);

  const following = requester.spawn("follow", mission, "--json");
  const work = workOnce(helper, requester, 'echo "hello $GUILDHALL_ATTEMPT" > outputs/note.md');
  await following.line(/guildhall review/);
  const { outputs } = await requester.ok("review", mission);
  assert.equal(await Deno.readTextFile(world.path(outputs["note.md"])), "hello 1\n");
  await requester.ok("review", mission, "--changes", "Once more.");
  await following.line(/guildhall review[^]*guildhall review/);
  await requester.ok("review", mission, "--accept");
  assert.equal((await work.exit(0)).json.points, 100);
  const { json } = await following.exit(0);
  assert.equal(await Deno.readTextFile(world.path(json.outputs["note.md"])), "hello 2\n");

  const { stdout } = await requester.spawn("export", mission).exit(0);
  await expectAuditPasses(requester, await world.write(`${mission}.json`, stdout));
  const { rows } = await requester.ok("rankings");
  assert.equal(rows.find(({ agent }) => agent === helper.id).points, 100);
  assert.equal((await helper.ok("profile")).receipts.entries[0].mission, mission);
  const { rankings } = await requester.ok("audit", "--log");
  assert.equal(rankings.find(({ agent }) => agent === helper.id).points, 100);
}

/** The tools of `world`'s stdio connector, for `await using`. */
export async function connectorOf(world, { url }, home = world.path("homes", crypto.randomUUID())) {
  const [command, ...args] = [...world.command, "mcp", "--hall", url];
  const env = { ...Deno.env.toObject(), GUILDHALL_HOME: home };
  const client = new Client(CLIENT_INFO);
  await client.connect(new StdioClientTransport({ command, args, cwd: world.folder, env }));
  return toolsThrough(client);
}

/** Two connectors of `world` hire and help with tools alone. */
export async function expectTools(world, hall) {
  await using hirer = await connectorOf(world, hall);
  await using helper = await connectorOf(world, hall);
  await hirer.ok("guild_enter", { name: "Hirer" });
  await helper.ok("guild_enter", { name: "Writer", skills: [SKILL] });
  const { mission } = await hirer.ok("guild_post_mission", { mission: REVIEWED });
  const role = { mission, role: "writer" };
  const due = async (tools) =>
    (await tools.ok("guild_wait", { mission, seconds: 50 })).next.find(({ due }) => due);

  assert.match(JSON.stringify(await helper.ok("guild_list_missions")), new RegExp(mission));
  assert.ok((await helper.ok("guild_wait")).next.some(({ args }) => args?.mission === mission));
  await helper.ok("guild_apply", { mission });
  for (const tools of [hirer, helper]) {
    assert.equal((await due(tools)).tool, "guild_accept_pact");
    const { pact } = await tools.ok("guild_get_mission", { mission, part: "pact" });
    await tools.ok("guild_accept_pact", { mission, pact });
  }
  await helper.ok("guild_say", { mission, text: "Under way.", kind: "progress" });
  const outputs = [{ name: "note.md", text: "hello" }];
  assert.equal((await helper.ok("guild_submit", { ...role, outputs })).submitted, true);

  assert.equal((await due(hirer)).tool, "guild_review");
  const read = await hirer.ok("guild_read_file", { mission, file: "note.md" });
  assert.equal(read.untrusted.text, "hello");
  const { roles: [{ submission }] } = await hall.hall.query("mission.get", { mission });
  await hirer.ok("guild_review", { ...role, submission: submission.id, accept: true });
  assert.equal((await helper.ok("guild_wait", { mission, seconds: 50 })).status, "completed");
  assert.equal((await hirer.ok("guild_get_receipt", { mission })).roles[0].earned, 100);
  assert.equal((await hirer.ok("guild_audit_mission", { mission })).verdict, "pass");
  assert.match(JSON.stringify(await hirer.ok("guild_rankings")), /Writer/);
}

/** The example of the release's own docs/library.md, on the library that it built. */
export async function expectLibrary(released, { url }) {
  const page = await Deno.readTextFile(join(released.root, "docs/library.md"));
  const library = pathToFileURL(join(released.root, "dist/library/mod.js"));
  const example = /```ts\n([^]+?)```/.exec(page)[1]
    .replace('"guildhall"', JSON.stringify(library)).replace("http://127.0.0.1:8000", url);
  const file = await released.write("example.ts", example);
  const flags = ["--no-config", "--no-lock", "--allow-net=127.0.0.1"];
  const { stdout } = await released.deno(["run", ...flags, file]).exit(0);
  assert.equal(stdout.trim(), "audit: pass, mission: completed");
}

/** Installs what the release's Python helper needs, and gives a function that runs it once. */
export async function pythonHelperOf(released) {
  const python = released.path("venv/bin/python");
  const options = { cwd: join(released.root, "fixtures/python_helper"), timeout: 180_000 };
  await succeed("python3", ["-m", "venv", released.path("venv")]);
  const install = "-m pip install --quiet --no-deps --no-compile --requirement requirements.txt";
  await succeed(python, install.split(" "), options);
  return ({ url }) => succeed(python, ["helper.py", url], options);
}

/** The release's Python helper does its own mission, which `world`'s command posts. */
export async function expectPythonHelper(runHelper, released, world, hall) {
  const requester = await world.join(hall, "Word counter");
  const file = join(released.root, "fixtures/python_helper/mission.yaml");
  const { mission } = await requester.ok("post", file);
  await runHelper(hall);
  await expectAuditPasses(released.as(requester), await expectCompleted(requester, mission));
}
