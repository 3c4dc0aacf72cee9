import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { buildAssets, sourceAssets } from "./assets.ts";
import { CLIENT_ENTRY } from "./bundle.ts";

Deno.test("the client builds, minified, and stays small", async () => {
  const files = await buildAssets(["live.tsx"]);
  assert.ok(files.has(CLIENT_ENTRY) && files.has("style.css"));
  assert.doesNotMatch(new TextDecoder().decode(files.get(CLIENT_ENTRY)), /hydrateIslands|^ +\S/m);
  const gzippedBytes = [...files].filter(([name]) => name.endsWith(".js"))
    .reduce((sum, [, bytes]) => sum + gzipSync(bytes).length, 0);
  assert.ok(gzippedBytes < 16 * 1024, `${gzippedBytes} bytes`);
});

Deno.test("a build that fails is reported once, and costs only the script", async () => {
  const reports: unknown[] = [];
  const assets = sourceAssets(["absent.tsx"], (error) => reports.push(error));
  assert.ok(await assets("style.css"));
  assert.equal(reports.length, 0);
  assert.equal(await assets(CLIENT_ENTRY), undefined);
  assert.equal(await assets(CLIENT_ENTRY), undefined);
  assert.equal(reports.length, 1);
  assert.match(String(reports[0]), /absent\.tsx/);
});
