import assert from "node:assert/strict";
import { audit } from "../../protocol/receipt/audit.ts";
import { cliWorld } from "../support/cli.ts";
import { GOLDEN_FOLDER } from "../support/golden.ts";
import { bind, NOTE_MISSION, post, submit, testHall } from "../support/hall.ts";

// A sound dossier of the largest size is slow to make, so that one is in bench/large_dossier.ts.

const MIB = 2 ** 20;

Deno.test("audit reads a dossier that is longer than any string, and names its altered file", async () => {
  await using world = await cliWorld();
  const text = await Deno.readTextFile(new URL("all_accepted.json", GOLDEN_FOLDER));
  const [digest, content] = Object.entries(JSON.parse(text).files).at(-1);
  const [before, after] = text.split(content);
  const path = await world.write("dossier.json", before);
  // One file becomes a hole, which takes no room on the disk.
  await Deno.truncate(path, 513 * MIB);
  await Deno.writeTextFile(path, after, { append: true });

  const { json } = await world.user("auditor").spawn("audit", path, "--json").exit(1);
  assert.deepEqual([json.flaw.code, json.flaw.where], ["file_differs", `files["${digest}"]`]);
});

Deno.test("a dossier passes its audit with no file of it read in one piece", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  const note = "".padEnd(5 * MIB, "hello there\n");
  await submit(helper, mission, "writer", { "note.md": note });
  await t.settle();
  const blob = new Blob([JSON.stringify(await t.dossier(mission))]);

  const pieces = [];
  const { verdict, flaw, recomputed } = await audit({
    size: blob.size,
    slice(start, end) {
      pieces.push(end - start);
      return blob.slice(start, end);
    },
  });
  assert.deepEqual([verdict, flaw, recomputed], ["pass", undefined, 1]);
  assert.ok(Math.max(...pieces) < note.length, `${Math.max(...pieces)} bytes were read at once`);
});
