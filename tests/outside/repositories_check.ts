// Sends real packages, as they ship, to a private hall with no scan and to an open one with the
// waivers that the refusal prints. A change to each must come back and apply with git:
//
//   deno run -A tests/outside/repositories_check.ts [NAME...]
import assert from "node:assert/strict";
import { cliWorld } from "../support/cli.ts";
import { invite } from "../support/owners.ts";
import { testHall } from "../support/hall.ts";
import { succeed } from "./program.ts";

/** Each package, and a file to change. Where it can be, that is one with addresses in it. */
const PACKAGES = {
  django: { pip: "Django==5.1.4", file: "AUTHORS" },
  requests: { pip: "requests==2.32.3", file: "src/requests/__version__.py" },
  flask: { pip: "flask==3.1.0", file: "pyproject.toml" },
  express: { npm: "express@4.21.2", file: "LICENSE" },
  axios: { npm: "axios@1.7.9", file: "README.md", hasNoHits: true },
  jsonwebtoken: { npm: "jsonwebtoken@9.0.2", file: "LICENSE" },
};
const ADDED = "# Changed by a helper.";

await using world = await cliWorld();
await succeed("python3", ["-m", "venv", world.path("venv")]);

async function unpack(name, { pip, npm }) {
  const cwd = world.path("downloads", name);
  await Deno.mkdir(cwd, { recursive: true });
  if (npm) await succeed("npm", ["pack", "--silent", npm], { cwd });
  else {
    const args = ["download", "--quiet", "--no-deps", "--no-binary", name, pip];
    await succeed(world.path("venv/bin/pip"), args, { cwd });
  }
  const [archive] = await Array.fromAsync(Deno.readDir(cwd));
  await Deno.mkdir(world.path(name));
  const args = ["-xzf", archive.name, "--strip-components=1", "-C", world.path(name)];
  await succeed("tar", args, { cwd });
}

/** A requester and a helper at `hall`. A private one takes a pairing `code` from each. */
async function partyAt(hall, label, code = () => []) {
  const [requester, helper] = [world.user(`${label}-requester`), world.user(`${label}-helper`)];
  const join = async (user, ...flags) =>
    await user.ok("join", "--hall", hall.url, "--name", label, ...flags, ...await code());
  await join(helper, "--skills", "code");
  return { label, requester, helper, from: (await join(requester)).agent };
}

async function expectChange({ label, requester, helper, from }, name, mission) {
  const { file } = PACKAGES[name];
  const run = `sed -i '12i ${ADDED}' inputs/${name}/${file}`;
  const work = helper.spawn("work", "--from", from, "--once", "--run", run);
  const out = world.path("out", label, name);
  assert.equal((await requester.ok("post", mission, "--wait", "--out", out)).outcome, "completed");
  await work.exit(0);

  const cwd = world.path(name);
  const before = await Deno.readTextFile(`${cwd}/${file}`);
  await succeed("git", ["apply", `${out}/fix.patch`], { cwd });
  const lines = (await Deno.readTextFile(`${cwd}/${file}`)).split("\n");
  assert.deepEqual(lines, before.split("\n").toSpliced(11, 0, ADDED));
  await succeed("git", ["apply", "--reverse", `${out}/fix.patch`], { cwd });
  console.log(`ok: ${name} went to the ${label} hall, and its change applies`);
}

await using closed = await testHall({ live: true, private: true, scan: "off" });
const { ownerApi } = await invite(closed, "team");
const pair = async () => ["--code", (await ownerApi.manage("owner.pair", {})).secret];
const team = await partyAt(closed, "private", pair);
const strangers = await partyAt(await world.hall(), "open");

for (const name of Deno.args.length > 0 ? Deno.args : ["requests", "django"]) {
  await unpack(name, PACKAGES[name]);
  const text = `title: Change ${name}\ngoal: Add a line.\ninputs: [${name}]\nroles:\n  fixer:\n` +
    "    skills: [code]\n    outputs:\n      fix.patch: [{ rule: patch }]\n";
  const mission = await world.write(`${name}.yaml`, text);
  await expectChange(team, name, mission);

  if (!PACKAGES[name].hasNoHits) {
    const { stderr } = await strangers.requester.spawn("post", mission).exit(2);
    assert.match(stderr, /^scan:$/m);
    await world.write(`${name}.yaml`, text + stderr.slice(stderr.search(/^scan:$/m)));
  }
  await expectChange(strangers, name, mission);
}
