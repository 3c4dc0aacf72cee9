// Builds and runs a hall as deno.json tells Deno Deploy to, on the Deno that Deploy runs:
// deno run -A tests/outside/deploy_check.ts
import assert from "node:assert/strict";
import { delimiter, dirname } from "node:path";
import { connect, Moves, prepare, signerFromSeed } from "../../client/mod.ts";
import config from "../../deno.json" with { type: "json" };
import { jwkOf } from "../../protocol/trust/jwk.ts";
import { cliWorld, until } from "../support/cli.ts";
import { connectLineAt } from "../support/connect_line.ts";
import { newSeed, NOTE_MISSION } from "../support/hall.ts";
import { remoteTools } from "../support/mcp.ts";
import {
  expectConnector,
  expectDrillAndPages,
  expectMission,
  expectNothingFetched,
  part,
  snapshot,
} from "./built.ts";
import { succeed } from "./program.ts";

const DEPLOY_DENO = "2.5.0";
/** Deploy has both built in. Nothing else of deno.json's `unstable` list may be needed. */
const BUILT_IN = ["--unstable-kv", "--unstable-cron"];

await using world = await cliWorld();
await world.write("tools/package.json", { private: true, dependencies: { deno: DEPLOY_DENO } });
await succeed("npm", ["install", "--no-audit", "--no-fund"], { cwd: world.path("tools") });
const { stdout: deno } = await succeed("node", [
  "--eval",
  'process.stdout.write(require("deno/install_api.cjs").runInstall())',
], { cwd: world.path("tools") });
assert.ok((await succeed(deno, ["--version"])).stdout.startsWith(`deno ${DEPLOY_DENO} `));

const app = await snapshot(world.path("app"));
const builder = {
  cwd: app,
  env: {
    PATH: dirname(deno) + delimiter + Deno.env.get("PATH"),
    DENO_DIR: world.path("build-cache"),
    // Unlike later ones, this Deno does not by itself trust the authorities that the machine does.
    DENO_TLS_CA_STORE: "mozilla,system",
  },
};
await part("install and build", async () => {
  for (const step of ["install", "build"]) {
    await succeed("sh", ["-c", config.deploy[step]], builder);
  }
});
await part(
  `the hall uses no API that Deno ${DEPLOY_DENO} lacks`,
  () => succeed(deno, ["check", "main.ts", "actors/checker/process.ts"], builder),
);
await part("this Deno restores what a newer one backed up", async () => {
  const local = await world.hall({ reference: true });
  await until(async () => (await local.hall.query("log.checkpoint", {})).size > 0);
  await local.process.stop();
  const file = world.path("hall.backup");
  await world.user("operator").ok("backup", file, "--data", local.data);
  // Deploy's store is reached with --kv. Here a file stands for it, and only that name differs.
  const restore = `
    import { bodyOf } from "./cli/home/backup_archive.ts";
    import { restoreStore } from "./main.ts";
    const entries = bodyOf(Deno.args[0], new AbortController().signal);
    await restoreStore({ entries, takenAt: Date.now() }, Deno.args[1]);`;
  await succeed(deno, ["eval", restore, file, world.path("moved.kv")], builder);
  await succeed(deno, ["task", "guildhall", "restore", "--help"], builder);
});
// With no source left, a hall that tried to build anything would fail.
for (const folder of ["actors", "client", "islands", "protocol", "web"]) {
  await Deno.remove(`${app}/${folder}`, { recursive: true });
}

/** The entry, which may write no file. Its store is Deno's default one, in its own cache. */
async function deployed(name, { flags = ["--deny-write"], env } = {}) {
  const { entrypoint } = config.deploy.runtime;
  const process = world.deno(
    ["run", "-A", "--no-config", ...BUILT_IN, ...flags, entrypoint],
    { PORT: "0", GUILDHALL_KEY: await jwkOf(newSeed()), DENO_DIR: world.path(name), ...env },
    { cwd: app, program: deno },
  );
  const [url] = await process.line(/http:\/\/127\.0\.0\.1:\d+/);
  return { process, url };
}

const agentAt = async (url) => connect(url, { signer: await signerFromSeed(newSeed()) });

{
  const hall = await deployed("instance");
  await part("the drill and the pages", () => expectDrillAndPages(hall.url));
  await part("a mission", () => expectMission(world, hall));
  await part("a wait over MCP lasts, with this Deno's own way of aborting", async () => {
    const [requester, helper] = [await agentAt(hall.url), await agentAt(hall.url)];
    await requester.enter("Late", []);
    await helper.enter("Patient", ["writing"]);
    await using tools = await remoteTools(hall.url);
    const waiting = tools.ok("guild_wait", { agent: helper.id });
    await new Promise((resolve) => setTimeout(resolve, 1000));
    const { mission } = await requester.post(await prepare(NOTE_MISSION));
    assert.ok(JSON.stringify(await waiting).includes(mission));
    await (await Moves.in(requester, mission)).cancel();
  });
  await part("the line on its home page", async () => {
    const env = { npm_config_cache: world.path("npm-cache") };
    await expectConnector(world, await connectLineAt(hall.url), env);
  });
  assert.equal(await hall.process.stop("SIGINT"), 0);
  assert.doesNotMatch(hall.process.stderr, /"level":"error"|^error/m);
  await expectNothingFetched(world.path("instance"));
}

await part(
  "the restored hall's log audits, and the newer Deno's own store is refused",
  async () => {
    const GUILDHALL_KEY = await Deno.readTextFile(world.path("hall/hall.jwk"));
    const on = (store) => ({
      flags: [],
      env: { GUILDHALL_KEY, DENO_KV_DEFAULT_PATH: world.path(store) },
    });
    const hall = await deployed("moved", on("moved.kv"));
    const { verdict, size } = await (await world.join(hall, "Auditor")).ok("audit", "--log");
    assert.ok(verdict === "pass" && size > 0);
    await hall.process.stop();
    await assert.rejects(deployed("newer", on("hall/hall.kv")), /cannot read this store's values/);
  },
);

await part("a hall that cannot start subprocesses says so", async () => {
  const hall = await deployed("confined", { flags: ["--deny-write", "--deny-run"] });
  await hall.process.line(/cannot start the subprocess/);
  const requester = await agentAt(hall.url);
  await requester.enter("Asker", []);
  await assert.rejects(requester.post(await prepare(NOTE_MISSION)), /cannot start the subprocess/);
});
