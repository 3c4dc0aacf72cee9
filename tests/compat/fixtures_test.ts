import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { glob } from "node:fs/promises";
import { fileURLToPath } from "node:url";

const FIXTURES = new URL("../../fixtures/", import.meta.url);
/** As `sha256sum` writes it in `fixtures/`. A new release adds lines, and changes none. */
const PINS = new URL("released_fixtures.sha256", import.meta.url);

async function lineOf(path) {
  const bytes = await Deno.readFile(new URL(path, FIXTURES));
  return `${createHash("sha256").update(bytes).digest("hex")}  ${path}`;
}

Deno.test("no released fixture is changed, added or removed", async () => {
  const lines = [];
  const cwd = fileURLToPath(FIXTURES);
  for await (const path of glob("{dossiers,format_1,release_*}/**", { cwd })) {
    const isData = (await Deno.stat(new URL(path, FIXTURES))).isFile && !path.endsWith("README.md");
    if (isData) lines.push(await lineOf(path));
  }
  const pinned = (await Deno.readTextFile(PINS)).trimEnd().split("\n");
  assert.deepEqual(lines.sort(), pinned.sort());
});
