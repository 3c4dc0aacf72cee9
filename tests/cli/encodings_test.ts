import assert from "node:assert/strict";
import { utf8 } from "../../protocol/text/decode.ts";
import { cliWorld } from "../support/cli.ts";

const MISSION = `title: Towns
goal: Keep every town.
inputs: [in.csv, unread.txt]
roles:
  keeper:
    skills: [data.cleaning]
    brief: Copy it.
    outputs:
      out.csv: [{ rule: covers, source: in.csv, key: town }]
# `;

Deno.test("check says which files were not read as UTF-8, whether it passes or refuses", async () => {
  await using world = await cliWorld();
  const write = (name, text) =>
    Deno.writeFile(world.path(name), Uint8Array.of(...utf8(text), 0x92));
  for (const name of ["in.csv", "out.csv", "unread.txt"]) await write(name, "town\nZürich\n");
  const check = (code) =>
    world.user("requester")
      .spawn("check", world.path("m.yaml"), `out.csv=${world.path("out.csv")}`, "--json").exit(
        code,
      );

  await write("m.yaml", MISSION);
  const { json, stderr } = await check(0);
  assert.deepEqual(
    json.warnings.map((warning) =>
      /^(.*) was read as Windows-1252.*line (\d+)/.exec(warning).slice(1)
    ),
    [["The mission file", "10"], ["in.csv", "3"], ["out.csv", "3"]],
  );
  for (const warning of json.warnings) assert.ok(stderr.includes(warning));

  // Read as Windows-1252, a byte order mark is part of the first key.
  for (const broken of [`\ufeff${MISSION}`, `[${MISSION}`]) {
    await write("m.yaml", broken);
    assert.match((await check(2)).stderr, /The mission file was read as Windows-1252/);
  }
});
