// Builds the package, installs it each way and uses it: deno run -A tests/outside/package_check.ts
import assert from "node:assert/strict";
import { delimiter, join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import manifest from "../../package.json" with { type: "json" };
import { cliWorld, until } from "../support/cli.ts";
import { connectLineAt } from "../support/connect_line.ts";
import { MEND, projectOf, TEST } from "../support/hiring.ts";
import {
  expectConnector,
  expectDrillAndPages,
  expectMission,
  expectNothingFetched,
  part,
  snapshot,
} from "./built.ts";
import { compileExample, expectInChromium, expectOnDeno, expectOnNode } from "./library.ts";
import { attempt, succeed } from "./program.ts";

await using outer = await cliWorld();
const repository = await snapshot(outer.path("repository"));

// The user has Node and no Deno.
await Deno.chmod(await outer.write("bin/deno", "#!/bin/sh\nexit 127\n"), 0o755);
const PATH = outer.path("bin") + delimiter + Deno.env.get("PATH");

/** Installs `source` into a new project or a new global prefix, and gives the command's path. */
async function install(name, source, ...flags) {
  const folder = outer.path(name);
  await outer.write(`${name}/package.json`, { private: true, type: "module" });
  const args = ["install", "--no-audit", "--no-fund", "--prefix", folder, source, ...flags];
  await succeed("npm", args, { cwd: folder, env: { PATH } });
  return join(folder, flags.includes("-g") ? "bin" : "node_modules/.bin", "guildhall");
}

/** A folder whose own settings would stop any Deno that read them, and an empty cache. */
async function worldOf(command) {
  const world = await cliWorld({
    command: [command],
    shared: { PATH, DENO_DIR: outer.path("deno-cache") },
  });
  await world.write("deno.json", "{ broken");
  await world.write("package.json", "{ broken");
  return world;
}

async function expectCommand(world, command) {
  const user = world.user("user");
  assert.equal((await user.run("--version")).stdout, `${manifest.version}\n`);
  assert.equal((await user.run("no-such-command")).code, 2);
  const examples = join(await Deno.realPath(command), "../../../fixtures/missions");
  const { outcome } = await user.ok(
    ...["try", `${examples}/clean-table/mission.yaml`, "--share", examples],
    ...["--run", `cp ${examples}/clean-table/right/* outputs/`],
  );
  assert.equal(outcome, "completed");
  await expectHire(world, user);
}

/** In a repository that is not the checkout, a failing test becomes a branch that passes it. */
async function expectHire(world, user) {
  for (const [path, text] of Object.entries(projectOf(["task"]))) {
    await world.write(`shop/${path}`, text);
  }
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const git = (...args) => succeed("git", [...author, ...args], { cwd: world.path("shop") });
  await git("init", "-q");
  await git("add", ".");
  await git("commit", "-qm", "Start");
  const { tasks: [{ branch, mission }] } = await user.ok(
    ...["hire", "Finish it", "--repo", "shop", "--name", "shop", ...TEST, "--run", MEND],
  );
  assert.equal(branch, "guild/shop/task");
  assert.equal((await git("show", `${branch}:values/task`)).stdout, "open\ndone\n");
  const dossier = await world.write("dossier.json", (await user.run("export", mission)).stdout);
  assert.equal((await user.ok("audit", dossier)).verdict, "pass");
}

const isUp = (url) =>
  fetch(`${url}/health`).then((response) => response.text()).then(() => true, () => false);

async function servedTarball(url) {
  const response = await fetch(`${url}/connector/guildhall-0.0.1-0123456789abcdef.tgz`);
  assert.match(response.url, /\/connector\/guildhall-[\d.]+-[\da-f]{16}\.tgz$/);
  assert.equal(response.status, 200);
  return { address: response.url, bytes: await response.bytes() };
}

const tarball = await part("deno task package", async () => {
  const { stdout } = await succeed(Deno.execPath(), ["task", "package"], { cwd: repository });
  const { stdout: changes } = await succeed("git", ["status", "--short"], { cwd: repository });
  assert.equal(changes, "");
  return stdout.trim();
});

{
  const typescript = config.imports.typescript.slice("npm:".length);
  const command = await part("npm install TARBALL", () => install("project", tarball, typescript));
  const project = outer.path("project");
  const notices = await Deno.readTextFile(`${project}/node_modules/guildhall/dist/NOTICES.txt`);
  for (const name of ["zod", "preact", "@w3c/webmcp-polyfill", "fast-uri"]) {
    assert.match(notices, new RegExp(`^${name} [\\d.]+ .*\\n\\n[^=]{400}`, "m"));
  }

  await using world = await worldOf(command);
  const hall = await world.hall({ reference: true });
  await part("its drill and pages", () => expectDrillAndPages(hall.url));
  await part("a mission, with post and work", () => expectMission(world, hall));
  await part("the line that connect prints", async () => {
    const { command } = await world.user("user").ok("connect", "claude", "--hall", hall.url);
    await expectConnector(world, command, { PATH });
  });
  await part("connect --write, with the skill", async () => {
    const user = world.user("user", { HOME: world.path("own"), CODEX_HOME: world.path("codex") });
    const { written } = await user.ok("connect", "codex", "--hall", hall.url, "--write");
    assert.match(await Deno.readTextFile(written[0].path), /^\[mcp_servers\.guild\]/);
    assert.match(await Deno.readTextFile(written[1].path), /^name: guildhall$/m);
  });
  await part("the library's types, by tsc", () => compileExample(project, hall.url));
  await part("the library, and the golden dossiers, on Node", () => expectOnNode(project));
  await part("the library on Deno", () => expectOnDeno(project));
  await part("the library in Chromium", () => expectInChromium(project, hall.url));

  await part("the hall serves the very tarball that it came from", async () => {
    assert.deepEqual((await servedTarball(hall.url)).bytes, await Deno.readFile(tarball));
  });
  await part("the launcher passes on a signal, and an end of input", async () => {
    assert.equal(await hall.process.stop("SIGTERM"), 0);
    assert.ok(!await isUp(hall.url));
    await outer.write("project/deno.json", "{ broken");
    await world.user("user").spawn("mcp", "--hall", hall.url).exit(0);
  });
  await part("a hall ends with a launcher that is killed", async () => {
    const { process, url } = await world.hall();
    Deno.kill(process.pid, "SIGKILL");
    await until(async () => !await isUp(url));
  });
  await part("without Deno, the launcher says what to do", async () => {
    await Deno.remove(`${project}/node_modules/deno`, { recursive: true });
    const { code, stderr } = await attempt(command, ["--version"]);
    assert.equal(code, 2);
    assert.match(stderr, /^error: Cannot start Deno.*\n.*optional dependencies/);
  });
}

await part("npm install -g TARBALL, and the line on a private hall's page", async () => {
  const command = await install("global", tarball, "-g");
  await using world = await worldOf(command);
  await expectCommand(world, command);
  const { url } = await world.hall({ flags: ["--private"] });
  const line = await connectLineAt(`${url}/account`);
  assert.ok(line.includes((await servedTarball(url)).address), line);
});

const fromGit = part("npm install GIT-URL, and the line on its home page", async () => {
  const command = await install("from-git", `git+file://${repository}`, "--allow-git=root");
  await using world = await worldOf(command);
  const hall = await world.hall({ reference: true });
  await expectMission(world, hall);
  await expectDrillAndPages(hall.url);

  const line = await connectLineAt(`${hall.url}/`);
  assert.match(line, /^claude mcp add guild -- npx -y /);
  assert.equal(await connectLineAt(`${hall.url}/account`), line);
  await Deno.remove(world.path("package.json"));
  await expectConnector(world, line, { PATH, npm_config_cache: outer.path("npm-cache") });
});

const globalFromGit = part("npm install -g GIT-URL", async () => {
  const source = `git+file://${repository}`;
  const flags = ["-g", "--allow-git=root"];
  // Without --install-links it must work, as it does from npm 12, or else say to add that.
  const command = await install("global-from-git", source, ...flags).catch((error) => {
    assert.match(error.message, /Run the same command with --install-links/);
    return install("global-from-git", source, ...flags, "--install-links");
  });
  await using world = await worldOf(command);
  await expectCommand(world, command);
});

// Each builds the package, so they run side by side. Both must end before their folders go.
await Promise.allSettled([fromGit, globalFromGit]);
await Promise.all([fromGit, globalFromGit]);

await expectNothingFetched(outer.path("deno-cache"));
