import assert from "node:assert/strict";
import config from "../../deno.json" with { type: "json" };
import { createHall } from "../../main.ts";
import manifest from "../../package.json" with { type: "json" };
import { connectLineAt, toolsByLine } from "../support/connect_line.ts";
import { cliWorld, ROOT } from "../support/cli.ts";

async function hallWith(settings) {
  const listen = { host: "127.0.0.1", port: 0 };
  const seed = crypto.getRandomValues(new Uint8Array(32));
  const hall = await createHall({ seed, kv: ":memory:", party: "none", listen, ...settings });
  return { url: hall.url, [Symbol.asyncDispose]: () => hall.close() };
}

Deno.test("a checkout's hall shows a line that starts the checkout's connector", async () => {
  await using world = await cliWorld();
  await using hall = await hallWith({});
  const line = await connectLineAt(`${hall.url}/`);
  assert.equal(await connectLineAt(`${hall.url}/account`), line);
  await using tools = await toolsByLine(line, world);
  await tools.ok("guild_enter", { name: "Newcomer" });

  const response = await fetch(`${hall.url}/connector/guildhall.tgz`);
  await response.body.cancel();
  assert.equal(response.status, 404);
});

Deno.test("a checkout's hall that others reach shows none of its paths", async () => {
  await using hall = await hallWith({ publicUrl: new URL("https://hall.example") });
  assert.equal(
    await connectLineAt(`${hall.url}/`),
    "claude mcp add guild -- guildhall mcp --hall https://hall.example",
  );
  assert.ok(!(await (await fetch(`${hall.url}/account`)).text()).includes(ROOT));
});

Deno.test("package.json leaves the checkout's dependencies to deno.json", () => {
  // Deno would resolve these, and `deno add` writes here unless DENO_NO_PACKAGE_JSON=1.
  assert.deepEqual([manifest.dependencies, manifest.devDependencies], [undefined, undefined]);
  assert.equal(config.nodeModulesDir, "none");
  const tested = /deno@([\d.]+)/.exec(Deno.readTextFileSync(`${ROOT}.ci/run`))[1];
  assert.deepEqual(manifest.optionalDependencies, { deno: tested });
});
