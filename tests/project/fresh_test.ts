// Keeps routes/ and islands/ to what Fresh 2 and web/ do alike. See docs/architecture.md.
import assert from "node:assert/strict";
import { addSafetyHeaders } from "../../routes/(_shared)/policy.ts";
import { islands, routes } from "../../routes/(_shared)/table.ts";
import { isSpecial, patternsOf } from "../../web/paths.ts";
import { testHall } from "../support/hall.ts";
import { ROOT, sourceFiles } from "../support/sources.ts";

/** The files of web/ that Fresh has a counterpart for, or that work under it as they are. */
const PORTABLE = /^(define|head|http_error|live_regions|asset_address|compress|styles)\.ts$/;
const SPECIAL = /^(_app|_layout|_error|(.*\/)?_middleware)\.tsx?$/;
/** Fresh reads these exports, and web/ does not. */
const UNREAD = ["handlers", "css"];
const TABLE = "routes/(_shared)/table.ts";

function sourceFaults(file, text) {
  const imported = [...text.matchAll(/"(?:\.\.\/)+web\/([^"]+)"/g)].map(([, name]) => name);
  return [
    ...imported.filter((name) => !PORTABLE.test(name)).map((name) => `imports web/${name}`),
    /(from |import\()"hono\b/.test(text) && "imports Hono",
    /\bnext\(\)\s*\.(catch|finally)\(/.test(text) && "takes it that next() cannot throw at once",
    /data-(island|props)|dataset\.(island|props)/.test(text) && "knows how web/ marks an island",
    /<(script|style)\b|\sstyle=/.test(text) && "has an inline script or style",
    file === "routes/_app.tsx" && /<(Head|\w+\.Provider)\b/.test(text) &&
    "does what belongs in _layout",
  ].filter(Boolean).map((fault) => `${file} ${fault}`);
}

function routeFaults(file, { config, handler, default: page, ...others }) {
  const isMiddleware = /_middleware\.ts$/.test(file);
  const ownConfig = { routeOverride: `${patternsOf(file)[0]}{/}?` };
  return [
    isSpecial(file) && !SPECIAL.test(file) && "is a special file that web/ does not read",
    /[()]|\[\[|[^/]\[|\][^/.]/.test(file) && "has a kind of path that web/ does not read",
    !handler && !page && "exports neither a handler nor a page",
    handler?.length > 1 && "has a handler with more than one parameter",
    !isMiddleware && page?.constructor.name === "AsyncFunction" && "has an async page",
    page && typeof handler === "object" && !handler.GET && "has a page and no GET",
    config && JSON.stringify(config) !== JSON.stringify(ownConfig) &&
    "has a config that does more than allow a closing slash",
    ...UNREAD.filter((name) => name in others).map((name) => `exports ${name}`),
  ].filter(Boolean).map((fault) => `${file} ${fault}`);
}

/** Fresh takes each exported component for an island, and web/ only the default one. */
function islandFaults(file, module) {
  return Object.keys(module).filter((name) => /^[A-Z][a-z]/.test(name))
    .map((name) => `${file} exports the component ${name}`);
}

Deno.test("routes, islands and components keep to Fresh's conventions", () => {
  const files = sourceFiles()
    .filter((file) => /^(routes|islands|components)\//.test(file) && file !== TABLE);
  assert.ok(files.length > 100);
  assert.deepEqual([
    ...files.flatMap((file) => sourceFaults(file, Deno.readTextFileSync(ROOT + file))),
    ...Object.entries(routes).flatMap(([file, module]) => routeFaults(file, module)),
    ...Object.entries(islands).flatMap(([file, module]) => islandFaults(file, module)),
  ], []);
});

Deno.test("the check of those conventions sees each kind of breach", () => {
  const page = () => null;
  const breaches = [
    sourceFaults("routes/a.ts", 'import { morph } from "../web/morph.ts";'),
    sourceFaults("routes/a.ts", 'import { getCookie } from "hono/cookie";'),
    sourceFaults("routes/_middleware.ts", "ctx.next().catch(show)"),
    sourceFaults("islands/a.tsx", 'element.closest("[data-island]")'),
    sourceFaults("components/a.tsx", "<p style={wide} />"),
    sourceFaults("routes/_app.tsx", "<Slots.Provider value={slots}>"),
    routeFaults("a/_layout.tsx", { default: page }),
    routeFaults("(group)/a.tsx", { default: page }),
    routeFaults("a/[[id]].tsx", { default: page }),
    routeFaults("a.ts", { helper: page }),
    routeFaults("a.ts", { handler: (_request, _context) => null }),
    routeFaults("a.tsx", { default: async () => await null }),
    routeFaults("a.tsx", { default: page, handler: { POST: page } }),
    routeFaults("a/[id].tsx", { default: page, config: { routeOverride: "/b/:id{/}?" } }),
    routeFaults("a.tsx", { default: page, handlers: {} }),
    islandFaults("a.tsx", { default: page, Other: page }),
  ];
  assert.deepEqual(breaches.map(({ length }) => length), breaches.map(() => 1));
});

Deno.test("a page's policy admits the script that Fresh has given a nonce", () => {
  const page = new Response("", { headers: { "content-type": "text/html" } });
  addSafetyHeaders(Object.assign(page, { [Symbol.for("__freshNonce")]: "abc" }));
  assert.match(page.headers.get("content-security-policy"), /script-src 'self' 'nonce-abc';/);
});

Deno.test("the router's own 404 is no fault, and is a guarded page, or JSON under /api", async () => {
  await using hall = await testHall();
  const page = await fetch(`${hall.url}/nowhere`);
  assert.equal(page.status, 404);
  assert.match(await page.text(), /There is nothing at this address/);
  assert.match(page.headers.get("content-security-policy"), /default-src 'none'/);
  for (const path of ["/api", "/api/v2/missions"]) {
    const answer = await fetch(hall.url + path);
    assert.deepEqual([answer.status, (await answer.json()).error.code], [404, "not_found"], path);
  }
});
