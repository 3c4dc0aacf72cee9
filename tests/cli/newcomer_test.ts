import assert from "node:assert/strict";
import { cliWorld, exists } from "../support/cli.ts";
import { NOTE_MISSION } from "../support/hall.ts";
import { HELLO, work, writersWorld } from "../support/helpers.ts";
import { sandboxTest } from "../support/sandbox.ts";

const script = async (world, name, text) =>
  await Deno.chmod(await world.write(name, `#!/bin/sh\n${text}\n`), 0o755);

sandboxTest("work and try run ./script, and apply for nothing with a lost program", async () => {
  await using world = await writersWorld();
  await script(world, "role.sh", HELLO);
  await script(world, "bin/my-agent", HELLO);
  const mission = await world.postNote();
  const flags = ["work", "--from", "anyone", "--once", "--run"];
  const writer = world.user("Writer", { PATH: `${world.path("bin")}:${Deno.env.get("PATH")}` });
  assert.match((await writer.spawn(...flags, "my-agent -p").exit(2)).stderr, /--share my-agent/);
  assert.equal((await world.hall.hall.query("mission.get", { mission })).head.seq, 0);

  assert.equal((await writer.ok(...flags, "./role.sh")).points, 100);
  const file = await world.write("note.json", NOTE_MISSION);
  assert.equal((await writer.ok("try", file, "--run", "./role.sh")).outcome, "completed");
});

Deno.test("post shows what it publishes, and saves a dossier beside the receipt", async () => {
  await using world = await writersWorld();
  const user = await world.join(world.hall, "Poster");
  await world.write("site/index.md", "hello");
  await world.write("site/.mcp.json", "{}");
  const { writer } = NOTE_MISSION.roles;
  const file = await world.write("note.json", {
    ...NOTE_MISSION,
    inputs: ["site"],
    roles: { writer: { ...writer, outputs: { "dossier.json": writer.outputs["note.md"] } } },
  });
  await script(world, "role.sh", "echo hello > outputs/dossier.json");
  work(world.writer, "./role.sh", "--once");
  const posted = await user.spawn("post", file, "--wait", "--out", "out", "--json").exit(0);
  for (const { stderr } of [posted, await user.spawn("check", file).exit(0)]) {
    assert.match(
      stderr,
      /site\/ goes to the hall with the mission: 2 file[^]*publishes \.mcp\.json/,
    );
  }
  const { mission, dossier, receipt } = posted.json;
  assert.equal(await Deno.readTextFile(world.path("out/dossier.json")), "hello\n");
  assert.equal(dossier, `out/${mission}.dossier.json`);
  assert.equal((await user.ok("audit", dossier)).verdict, "pass");
  const { stderr } = await user.spawn("audit", receipt).exit(2);
  assert.match(stderr, new RegExp(`is a receipt[^]*guildhall export ${mission} >`));

  await Deno.mkdir(world.path(`blocked/${mission}.dossier.json`), { recursive: true });
  const blocked = await user.spawn("follow", mission, "--out", "blocked", "--json").exit(0);
  assert.match(blocked.stderr, /dossier was not saved[^]*guildhall export/);
  assert.equal(blocked.json.dossier, undefined);
  assert.deepEqual(
    [...Deno.readDirSync(world.path("blocked"))].map(({ name }) => name).sort(),
    ["dossier.json", `${mission}.dossier.json`, "receipt.json"].sort(),
  );
});

Deno.test("a hall in ./data is pointed out when the default folder has none", async () => {
  await using world = await cliWorld();
  const first = await world.hall({ data: world.path("data") });
  const user = await world.join(first, "Operator");
  await first.process.stop();
  for (const args of [["backup", "copy"], ["invite", "ann", "--hall", first.url]]) {
    assert.match((await user.spawn(...args).exit(2)).stderr, /add --data data/);
  }
  const named = await user.spawn("backup", "copy", "--data", "other").exit(2);
  assert.doesNotMatch(named.stderr, /--data data/);
  assert.equal(await exists(world.path("copy")), false);

  const second = user.spawn("serve", "--port", String(first.port), "--no-reference");
  await second.line(/hall is open/);
  await second.line(/Making a NEW hall in .* add --data data/);
  const { stderr } = await user.spawn("join", "--hall", first.url).exit(2);
  assert.match(stderr, /not the pinned[^]*another data folder/);
});
