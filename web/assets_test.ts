import assert from "node:assert/strict";
import { assetsFrom, buildAssets, serveAsset, sourceAssets } from "./assets.ts";
import { CLIENT_ENTRY, isChunk } from "./bundle.ts";

Deno.test("the client builds, minified, and stays small", async () => {
  const files = await buildAssets(["live.tsx"]);
  assert.ok(files.has(CLIENT_ENTRY) && files.has("style.css"));
  assert.doesNotMatch(new TextDecoder().decode(files.get(CLIENT_ENTRY)), /hydrateIslands|^ +\S/m);
  const scripts = [...files.keys()].filter((name) => name.endsWith(".js"));
  assert.deepEqual(scripts.filter((name) => !isChunk(name)), [CLIENT_ENTRY]);

  const assets = assetsFrom(() => Promise.resolve(files));
  const req = new Request("http://localhost/", { headers: { "accept-encoding": "gzip" } });
  let sentBytes = 0;
  for (const name of scripts) {
    const response = await serveAsset(assets, { req, url: new URL(req.url), params: { name } });
    sentBytes += (await response.bytes()).length;
  }
  assert.ok(sentBytes < 16 * 1024, `${sentBytes} bytes`);
});

Deno.test("a build that fails is reported once, and costs only the script", async () => {
  const reports: unknown[] = [];
  const assets = sourceAssets(["absent.tsx"], (error) => reports.push(error));
  assert.ok(await assets.find("style.css"));
  assert.equal(reports.length, 0);
  assert.equal(await assets.find(CLIENT_ENTRY), undefined);
  assert.equal(await assets.find(CLIENT_ENTRY), undefined);
  assert.equal(reports.length, 1);
  assert.match(String(reports[0]), /absent\.tsx/);
});
