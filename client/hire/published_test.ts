import assert from "node:assert/strict";
import { diskFiles } from "../../cli/files/read_mission.ts";
import { scratch } from "../../cli/files/test_scratch.ts";
import { NOTE_MISSION } from "../../tests/support/hall.ts";
import { prepare } from "./prepare.ts";

Deno.test("a folder says what it publishes, and the cure for its private files works", async () => {
  await using dir = scratch();
  const hidden = [".claude/settings.local.json", ".env", ".mcp.json", ".npmrc", "api/.env.local"];
  const ordinary = [".gitignore", ".github/ci.yml", ".claude/settings.json", "env.js", "a.env"];
  for (const path of [...hidden, ...ordinary]) {
    await Deno.mkdir(dir.at(`proj/${path}`.replace(/[^/]+$/, "")), { recursive: true });
    await Deno.writeTextFile(dir.at(`proj/${path}`), "# x\n");
  }
  const given = (input) => prepare({ ...NOTE_MISSION, inputs: [input] }, diskFiles(dir.at("proj")));

  const { published, warnings } = await given(".");
  assert.deepEqual([published, warnings.length], [[{ name: "proj", files: 10, bytes: 40 }], 1]);
  const exclude = JSON.parse(/\{ path: "\.", exclude: (.*) \}/.exec(warnings[0])[1]);
  assert.deepEqual(exclude, hidden);
  const cured = await given({ path: ".", exclude });
  assert.deepEqual([cured.published, cured.warnings], [
    [{
      name: "proj",
      files: 5,
      bytes: 20,
      ignored: hidden.map((path) => ({ path, why: "it is excluded" })),
    }],
    [],
  ]);
});
