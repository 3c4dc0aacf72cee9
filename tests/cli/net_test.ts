import assert from "node:assert/strict";
import { join } from "node:path";
import { testServer } from "../../cli/sandbox/test_servers.ts";
import { cliWorld, STATIONS } from "../support/cli.ts";
import { netTest } from "../support/sandbox.ts";

netTest("try gives the key to the named host alone, and names a blocked host once", async () => {
  await using world = await cliWorld();
  await using model = testServer();
  await using other = testServer();
  const KEY = "sk-the-real-key";
  const run = `echo "$KEY"; curl -s -H "x-api-key: $KEY" ${model.url} ${other.url}; false`;
  const flags = ["--net", model.host, "--secret", "KEY", "--run", run];
  const { stdout, stderr } = await world.user("newcomer", { KEY })
    .spawn("try", join(STATIONS, "mission.yaml"), ...flags).exit(1);
  const said = stdout + stderr;
  assert.ok(model.seen.length > 1, "the role was tried more than once");
  assert.ok(model.seen.every(({ headers }) => headers["x-api-key"] === KEY));
  assert.deepEqual(other.seen, []);
  assert.equal(said.split(`add --net ${other.host}`).length, 2);
  assert.ok(said.includes("fake_value_") && !said.includes(KEY));
});
