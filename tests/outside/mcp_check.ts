// Runs MCP's own conformance suite and inspector on a hall: deno run -A tests/outside/mcp_check.ts
import assert from "node:assert/strict";
import { join } from "node:path";
import { toolsOf } from "../../protocol/manifest/tools.ts";
import { cliWorld, ROOT } from "../support/cli.ts";
import { attempt, succeed } from "./program.ts";

/** Both tools need Node 22, and only the suite's 0.2 has scenarios for 2026. */
const PACKAGES = {
  "node": "22.23.3",
  "@modelcontextprotocol/conformance": "0.2.0-alpha.12",
  "@modelcontextprotocol/inspector": "2.12.0",
};

/**
 * The scenarios that fit any server, with how many checks must pass in each. The others need the
 * suite's own tools, prompts or resources throughout, or sessions.
 */
const SCENARIOS = {
  "2025-11-25": {
    "server-initialize": 2,
    "ping": 2,
    "tools-list": 3,
    "dns-rebinding-protection": 2,
  },
  "2026-07-28": {
    "tools-list": 4,
    "http-header-validation": 14,
    "dns-rebinding-protection": 2,
    "server-stateless": 24,
    "caching": 4,
  },
};

/** Each must fail, so that an entry cannot outlive its reason. */
const EXPECTED_FAILURES = {
  "server-stateless": {
    "sep-2575-server-rejects-undeclared-capability": "needs the tool test_missing_capability",
    "sep-2575-missing-capability-http-400": "needs the tool test_missing_capability",
    "sep-2575-http-server-no-independent-requests-on-stream":
      "needs a streaming tool of the suite's",
    "sep-2575-server-no-log-without-loglevel": "needs the tool test_logging_tool",
  },
  "caching": {
    "sep-2549-prompts-list-caching-hints": "needs prompts, and a hall offers none",
    "sep-2549-resources-list-caching-hints": "needs resources, and a hall offers none",
    "sep-2549-resources-templates-list-caching-hints": "needs resources, and a hall offers none",
  },
};

await using world = await cliWorld();
await world.write("tools/package.json", { private: true, dependencies: PACKAGES });
await succeed("npm", ["install", "--no-audit", "--no-fund"], { cwd: world.path("tools") });
const { url } = await world.hall();

/** Left to itself, the inspector uses the user's home folder and the system's keychain. */
function runTool(name, ...args) {
  const [node, tool] = ["node", name].map((bin) => world.path("tools/node_modules/.bin", bin));
  const env = { HOME: world.path("tools"), MCP_INSPECTOR_SECRET_STORE: "memory" };
  return attempt(node, [tool, ...args], { cwd: world.folder, env });
}

async function conform(version, scenario, passes) {
  const folder = world.path("results", version, scenario);
  const expected = EXPECTED_FAILURES[scenario] ?? {};
  const server = Object.keys(expected).map((id) => `${scenario}:${id}`);
  const { code, stdout, stderr } = await runTool(
    ...["conformance", "server", "--url", `${url}/mcp`, "--spec-version", version],
    ...["--scenario", scenario, "--output-dir", folder, "--timeout", "120000"],
    ...["--expected-failures", await world.write("expected.yaml", { server })],
  );
  assert.equal(code, 0, `${stdout}\n${stderr}`);

  // The suite also exits 0 where checks were skipped, an expected failure among them.
  const [run] = await Array.fromAsync(Deno.readDir(folder));
  const checks = JSON.parse(await Deno.readTextFile(join(folder, run.name, "checks.json")));
  const { SUCCESS = [], FAILURE = [], WARNING = [], SKIPPED = [] } = Object.groupBy(
    checks,
    ({ status }) => status,
  );
  assert.deepEqual(WARNING, []);
  assert.deepEqual(FAILURE.map(({ id }) => id).sort(), Object.keys(expected).sort());
  assert.equal(SUCCESS.length, passes, `${SUCCESS.length} checks passed, not ${passes}`);
  return [
    `${passes} passed, ${FAILURE.length} failed as expected, ${SKIPPED.length} skipped`,
    ...FAILURE.map(({ id }) => `${id}: ${expected[id]}`),
  ].join("\n    ");
}

const inspectorConfig = await world.write("servers.json", {
  mcpServers: {
    "mcp": { type: "http", url: `${url}/mcp` },
    "mcp-stdio": {
      command: Deno.execPath(),
      args: [
        ...["run", "-A", "--quiet", "--config", join(ROOT, "deno.json"), join(ROOT, "cli/main.ts")],
        ...["mcp", "--hall", url],
      ],
      // The inspector hands on little of its environment, and Deno must find its own cache.
      env: {
        DENO_DIR: JSON.parse((await succeed(Deno.execPath(), ["info", "--json"])).stdout).denoDir,
        GUILDHALL_HOME: world.user("connector").home,
      },
    },
  },
});

async function inspect(door, era) {
  const { code, stdout, stderr } = await runTool(
    ...["mcp-inspector", "--cli", "--config", inspectorConfig, "--server", door],
    ...["--protocol-era", era, "--connect-timeout", "120000"],
    ...["--method", "tools/list", "--strict", "--format", "json"],
  );
  assert.equal(code, 0, stderr);
  // Warnings leave the exit code at 0, and are listed beside the result.
  const { result, ...findings } = JSON.parse(stdout);
  assert.deepEqual(findings, {}, stderr);
  const names = (tools) => tools.map(({ name }) => name);
  assert.deepEqual(names(result.tools), names(toolsOf(door)));
  return `${result.tools.length} tools, and no findings`;
}

async function report(name, checking) {
  try {
    console.log(`ok: ${name}: ${await checking}`);
  } catch (error) {
    console.error(`FAILED: ${name}: ${error.message}`);
    Deno.exitCode = 1;
  }
}

for (const [version, scenarios] of Object.entries(SCENARIOS)) {
  for (const [scenario, passes] of Object.entries(scenarios)) {
    await report(`${version} ${scenario}`, conform(version, scenario, passes));
  }
}
for (const door of ["mcp", "mcp-stdio"]) {
  for (const era of ["legacy", "modern"]) {
    await report(`the inspector on ${door}, ${era}`, inspect(door, era));
  }
}
