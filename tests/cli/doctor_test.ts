import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { checkHall } from "../../cli/doctor/hall.ts";
import { checkHome } from "../../cli/doctor/machine.ts";
import { findProgram } from "../../cli/files/paths.ts";
import { Home } from "../../cli/home/home.ts";
import { commandArgs } from "../../packaging/layout.ts";
import { signerFromSeed } from "../../protocol/trust/keys.ts";
import { cliWorld, exists } from "../support/cli.ts";
import { newSeed, testHall } from "../support/hall.ts";
import { netTest } from "../support/sandbox.ts";
import { scriptedModel } from "../support/scripted_model.ts";

const KEY = "dummy-key-that-doctor-must-not-print";
const { denoDir } = JSON.parse(execFileSync(Deno.execPath(), ["info", "--json"]));

const byCheck = (findings) => Object.fromEntries(findings.map((each) => [each.check, each]));
const faultsIn = (findings) =>
  findings.filter(({ status }) => status === "fault").map(({ check }) => check);

/** Runs `doctor` with only `env`, a home of its own, and a PATH of `tools` and `scripts` alone. */
async function doctor(world, { tools, scripts = {}, env, flags = ["--json"] }) {
  const bin = await Deno.makeTempDir({ dir: world.folder });
  for (const tool of tools) {
    await Deno.symlink(findProgram(tool, Deno.env.get("PATH")), `${bin}/${tool}`);
  }
  for (const [name, text] of Object.entries(scripts)) {
    await Deno.writeTextFile(`${bin}/${name}`, `#!/bin/sh\n${text}\n`, { mode: 0o755 });
  }
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: [...commandArgs(), "doctor", ...flags],
    clearEnv: true,
    env: { PATH: bin, HOME: world.path("home"), DENO_DIR: denoDir, ...env },
  }).output();
  const [text, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
  assert.ok(!(text + errors).includes(KEY));
  const checks = flags.includes("--json") ? JSON.parse(text).checks : [];
  return { code, text, found: byCheck(checks), faults: faultsIn(checks) };
}

const TOOLS = ["bwrap", "socat", "git"];

netTest("a sound machine has no fault, and doctor spends and writes nothing", async () => {
  await using world = await cliWorld();
  await using model = scriptedModel({ key: KEY });
  const { code, text, found } = await doctor(world, {
    tools: TOOLS,
    scripts: { claude: "echo 2.1.0" },
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url },
  });
  assert.equal(code, 0, text);
  assert.deepEqual(
    ["sandbox", "--net", "git", "home", "hall", "codex"].map((check) => found[check].status),
    ["ok", "ok", "ok", "ok", "note", "note"],
  );
  assert.equal(found.claude.detail, "2.1.0 starts in the sandbox");
  assert.match(found["claude key"].detail, /ANTHROPIC_API_KEY is set, and the provider accepts/);
  assert.deepEqual(model.requests.map(({ method }) => method), ["GET"]);
  assert.ok(!await exists(world.path("home")));
});

netTest("each fault of a harness has its cure", async () => {
  await using world = await cliWorld();
  await using model = scriptedModel({ key: "another-key" });
  const { code, found, faults } = await doctor(world, {
    tools: TOOLS,
    scripts: {
      claude: "echo 2.1.0",
      codex: `echo "broken, with ${KEY}"; exit 1`,
      pi: "echo 0.74.2",
    },
    env: { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url },
  });
  assert.deepEqual([code, faults], [1, ["claude key", "codex", "codex key", "pi"]]);
  assert.match(found["claude key"].detail, /rejects the credential/);
  assert.match(found.codex.detail, /broken, with ANTHROPIC_API_KEY/);
  assert.match(found["codex key"].cure, /Export CODEX_API_KEY/);
  assert.match(found.pi.cure, /Node 22.*npm install/);
});

netTest("a missing bubblewrap, socat or git is named with its cure", async () => {
  await using world = await cliWorld();
  const bare = await doctor(world, { tools: [], flags: [] });
  assert.equal(bare.code, 1);
  assert.match(bare.text, /^FAULT +sandbox .*\n +Install it \(apt install bubblewrap/);
  assert.match(bare.text, /^FAULT +git .*\n +Install git[^]*\n2 faults\.\n$/m);
  const { faults, found } = await doctor(world, {
    tools: ["bwrap"],
    scripts: { git: "echo git version 2.9.1" },
  });
  assert.deepEqual([faults, found.git.status], [["--net"], "note"]);
  assert.match(found["--net"].cure, /apt install socat/);
});

Deno.test("the home's key must be there, whole and private, and is never quoted", async () => {
  await using world = await cliWorld();
  await using t = await testHall();
  const home = new Home(world.path("home"));
  const { id } = await home.agentAt(t.url, "http");
  assert.ok((await checkHome(home)).detail.endsWith(id));
  await Deno.chmod(home.keyPath, 0o644);
  assert.match((await checkHome(home)).cure, /chmod 600/);

  const jwk = JSON.parse(await Deno.readTextFile(home.keyPath));
  for (const damaged of [`{"d": ${jwk.d}}`, jwk.d, JSON.stringify({ ...jwk, d: `${jwk.d}!` })]) {
    await Deno.writeTextFile(home.keyPath, damaged);
    const finding = await checkHome(home);
    assert.equal(finding.status, "fault");
    assert.ok(!JSON.stringify(finding).includes(jwk.d.slice(0, 6)), finding.detail);
    assert.match((await checkHall(home))[0].detail, /not checked/);
  }
  await Deno.remove(home.keyPath);
  assert.match((await checkHome(home)).detail, /is missing/);
  assert.equal((await checkHome(new Home(await world.write("file", "")))).status, "fault");
});

Deno.test("the hall's address, key, clock and membership are each checked", async () => {
  await using world = await cliWorld();
  const home = new Home(world.path("home"));
  {
    await using t = await testHall();
    assert.deepEqual(faultsIn(await checkHall(home, t.url)), []);
    assert.ok(!await exists(home.folder));
    const agent = await home.agentAt(t.url, "http");
    assert.deepEqual(faultsIn(await checkHall(home)), ["membership"]);
    await agent.enter("Patient", []);
    const sound = await checkHall(home);
    assert.deepEqual(sound.map(({ status }) => status), Array(5).fill("ok"));
    assert.equal(byCheck(sound).membership.detail, "Patient, a guest");

    await t.pass(3_600_000);
    const late = await checkHall(home);
    assert.deepEqual(faultsIn(late), ["clock"]);
    assert.match(byCheck(late).clock.detail, /behind the hall's/);

    await home.pin(t.url, (await signerFromSeed(newSeed())).id);
    assert.match(byCheck(await checkHall(home))["hall key"].cure, /--repin/);
  }
  assert.deepEqual(faultsIn(await checkHall(home)), ["hall"]);
  await using closed = await testHall({ private: true });
  assert.deepEqual(faultsIn(await checkHall(home, closed.url)), ["membership"]);
});

Deno.test("a hall of an older version is a note, and one of another protocol a fault", async () => {
  await using world = await cliWorld();
  await using t = await testHall();
  const info = await t.hall.query("hall.get", {});
  for (const [change, status] of [[{ rulesVersion: 1 }, "note"], [{ protocols: [9] }, "fault"]]) {
    await using other = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      ({ url }) =>
        url.includes("/agents/")
          ? fetch(t.url + new URL(url).pathname)
          : Response.json({ ...info, ...change }),
    );
    const findings = await checkHall(new Home(world.folder), `http://127.0.0.1:${other.addr.port}`);
    assert.equal(byCheck(findings)["hall version"].status, status);
  }
});
