import assert from "node:assert/strict";
import { toolFor } from "../../client/tools/steps.ts";
import { STEPS } from "../../protocol/manifest/steps.ts";
import { offers, TOOL_DOORS } from "../../protocol/manifest/tools.ts";
import { cliWorld } from "../support/cli.ts";

Deno.test("every step leads to a tool that its door offers", () => {
  for (const door of TOOL_DOORS) {
    for (const action of Object.keys(STEPS)) {
      assert.ok(offers(door, toolFor(door, action).tool), `${action} at ${door}`);
    }
  }
  assert.equal(toolFor("mcp", "run").tool, "guild_send_signed");
  assert.equal(toolFor("mcp", "settle").tool, "guild_wait");
  assert.equal(toolFor("webmcp", "run").tool, "guild_whoami");
});

Deno.test("every step's command line names a command and flags that exist", async () => {
  await using world = await cliWorld();
  const lines = Object.values(STEPS).flatMap(({ cli }) =>
    cli?.({ mission: "ID", role: "ROLE", pact: "DIGEST" }) ?? []
  );
  for (const line of new Set(lines)) {
    const [, command, ...words] = line.split(" ");
    const { stdout } = await world.user("reader").run(command, "--help");
    assert.match(stdout, new RegExp(`^Usage: guildhall ${command} `), line);
    for (const flag of words.filter((word) => word.startsWith("--"))) {
      assert.ok(stdout.includes(`  ${flag} `), `${line}: ${flag}`);
    }
  }
});
