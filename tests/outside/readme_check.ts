// Runs the README's own commands, with Node and no Deno: deno run -A tests/outside/readme_check.ts
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { delimiter, dirname, join } from "node:path";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { cliWorld, until } from "../support/cli.ts";
import { part, snapshot } from "./built.ts";
import { attempt, succeed } from "./program.ts";

await using world = await cliWorld();
const cwd = await snapshot(world.path("clone"));
const read = (path) => Deno.readTextFile(join(cwd, path));
const output = async (program, ...args) => (await succeed(program, args)).stdout.trim();

const readme = await read("README.md");
const sections = new Map(readme.split(/^(?=## )/m).map((text) => [/ (.*)/.exec(text)[1], text]));
const blocksOf = (text, language) =>
  [...text.matchAll(/^```(\w*)\n(.*?)^```/gms)]
    .filter(([, name]) => name === language).map(([, , body]) => body);

const [opening, hosting, tryIt, hire] = ["Guildhall", "Run a hall", "Try it", "Hire and help"]
  .map((title) => sections.get(title) ?? assert.fail(`The README has no section "${title}".`));
const [install, backlog, test, serve] = blocksOf(opening + hosting, "sh");
assert.match(test, /^npx -y deno@[\d.]+ task test\n$/, "Only the tests may be left out.");
assert.deepEqual(
  [install, backlog, test, serve, ...blocksOf(tryIt + hire, "sh")],
  [...readme.matchAll(/^```(?!yaml)\w+\n(.*?)^```/gms)].map(([, body]) => body),
  "The README has a block that this check would not run.",
);

// Node's own folder may hold a Deno, so only its three programs are put on the path.
const nodeFolder = dirname(await output("node", "-p", "process.execPath"));
await Deno.mkdir(world.path("global/bin"), { recursive: true });
for (const name of ["node", "npm", "npx"]) {
  await Deno.symlink(join(nodeFolder, name), world.path("global/bin", name));
}
const env = {
  PATH: [world.path("global/bin"), "/usr/bin", "/bin"].join(delimiter),
  GUILDHALL_HOME: world.path("home"),
  GIT_CONFIG_GLOBAL: await world.write("gitconfig", "[user]\nname = Me\nemail = me@example.com\n"),
  npm_config_prefix: world.path("global"),
  // npm would otherwise look for the machine's settings under the new prefix.
  npm_config_globalconfig: await output("npm", "config", "get", "globalconfig"),
};
const present = await attempt("sh", ["-c", "command -v deno || command -v guildhall"], { env });
assert.equal(present.stdout, "", "A newcomer has neither Deno nor guildhall.");

const shell = (script) => ["-euo", "pipefail", "-c", script];
const run = async (script) => (await succeed("bash", shell(script), { cwd, env })).stdout;
const verdictOf = async (dossier) => JSON.parse(await run(`guildhall audit ${dossier} --json`));

/** Starts the hall as a terminal would, in a process group that Ctrl-C reaches as a whole. */
function startHall() {
  // Port 8000 may be taken, so the hall picks one. Its address is the one change to the commands.
  const variables = { ...Deno.env.toObject(), ...env, PORT: "0" };
  const child = spawn("bash", shell(serve), { cwd, env: variables, detached: true });
  const closed = once(child, "close");
  let said = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => said += text);
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  return {
    address: () =>
      until(() => {
        assert.ok(isRunning(), `The hall ended:\n${said}`);
        return /open at (\S+)\n/.exec(said)?.[1];
      }, () => `the hall's address in:\n${said}`),
    async [Symbol.asyncDispose]() {
      if (isRunning()) Deno.kill(-child.pid, "SIGINT");
      await closed;
    },
  };
}

await part("install the command", () => run(install));

await part("a backlog becomes branches", async () => {
  await run(backlog);
  const named = [...opening.matchAll(/`(guild\/\S+|fixes)`/g)].map(([, branch]) => branch);
  assert.equal(named.length, 3);
  await run(`cd out/shop; git rev-parse ${named.join(" ")}; git checkout -q fixes`);
  await run("node --test out/shop/shop.spec.mjs");
});

await using hall = startHall();
const url = await hall.address();
const completed = async () =>
  (await new HttpHall(url).query("mission.list", { status: "completed" })).missions;

await part("Try it", async () => {
  await run(blocksOf(tryIt, "sh").join(""));
  assert.equal((await verdictOf("out/table/dossier.json")).verdict, "pass");
});

await part(
  "the hall's drill completes",
  () => until(async () => (await completed()).some(({ drill }) => drill)),
);

await part("Hire and help", async () => {
  const [, file] = /save this as `(.+?)`/.exec(hire);
  await Deno.writeTextFile(join(cwd, file), blocksOf(hire, "yaml")[0]);
  const [, port] = /`PORT` \| (\d+)/.exec(await read("docs/reference.md"));
  const script = blocksOf(hire, "sh").join("").replaceAll(`http://127.0.0.1:${port}`, url);
  assert.deepEqual(new Set(script.match(/https?:\/\/\S+/g)), new Set([url]));

  assert.match(await run(script), /^\s*claude mcp add /m);
  assert.equal((await completed()).filter(({ drill }) => !drill).length, 1);
  assert.equal((await verdictOf("out/stations/dossier.json")).verdict, "pass");
  assert.match(await read("out/stations/clean.csv"), /^3,Cinder Hill,1898-07-02$/m);
});
