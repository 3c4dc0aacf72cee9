import assert from "node:assert/strict";
import { createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { GuildError } from "../protocol/errors.ts";
import { createApp, type RouteModule, type Routes } from "./app.ts";
import { assetsFrom } from "./assets.ts";
import { createDefine } from "./define.ts";
import { Head } from "./head.ts";
import { HttpError } from "./http_error.ts";
import type { Islands } from "./islands.ts";

interface State {
  trail: string;
}

const define = createDefine<State>();

function serve(routes: Routes<State>, islands: Islands = {}) {
  const assets = assetsFrom(() => Promise.resolve(new Map([["a.css", new Uint8Array([97])]])));
  const app = createApp({ routes, islands, state: { trail: "" }, assets });
  return (path: string, init?: RequestInit): Promise<Response> =>
    app(new Request(`http://localhost${path}`, init), {} as Deno.ServeHandlerInfo);
}

function echo(name: string): RouteModule<State> {
  return { handler: { GET: ({ params, state }) => Response.json([name + state.trail, params]) } };
}

function marking(mark: string): RouteModule<State> {
  return {
    default: define.middleware(async (ctx) => {
      ctx.state.trail += mark;
      const response = await ctx.next();
      response.headers.append("marks", mark);
      return response;
    }),
  };
}

const errorRoute: RouteModule<State> = {
  handler: ({ error }) =>
    new Response(error instanceof GuildError ? error.code : String(error), {
      status: error instanceof HttpError ? error.status : 418,
    }),
};

const shell: RouteModule<State> = {
  default: define.page(({ Component }) => (
    <html>
      <head></head>
      <body>
        <Component />
      </body>
    </html>
  )),
};

Deno.test("a file's path is its address, and the most exact file wins", async () => {
  const ask = serve({
    "a/[...rest].ts": echo("rest"),
    "a/[id].ts": echo("id"),
    "a/[id]/files/[digest].ts": echo("file"),
    "a/new.ts": echo("new"),
    "b/[...rest].ts": echo("rest"),
    "b/index.ts": echo("b"),
    "index.ts": echo("home"),
    ".well-known/hall.json.ts": echo("known"),
  });
  const expected = {
    "/": ["home", {}],
    "/a": ["rest", { rest: "" }],
    "/a/new": ["new", {}],
    "/a/new/": ["new", {}],
    "/a/did%3Akey%2Fz?x=1": ["id", { id: "did:key/z" }],
    "/a/%E0%A4": ["id", { id: "%E0%A4" }],
    "/a/1/files/sha256:0": ["file", { id: "1", digest: "sha256:0" }],
    "/a/1/2/3/": ["rest", { rest: "1/2/3" }],
    "/b": ["b", {}],
    "/.well-known/hall.json": ["known", {}],
  };
  for (const [path, answer] of Object.entries(expected)) {
    assert.deepEqual(await (await ask(path)).json(), answer, path);
  }
});

Deno.test("a wrong method gets 405 and the right ones", async () => {
  const response = await serve({ "a.ts": echo("a") })("/a", { method: "POST" });
  assert.equal(response.status, 405);
  assert.equal(response.headers.get("allow"), "GET, HEAD");
});

Deno.test("HEAD gets GET's headers, and stops its stream", async () => {
  let cancelled = false;
  const body = new ReadableStream({ cancel: () => void (cancelled = true) });
  const GET = (): Response => new Response(body, { headers: { etag: "1" } });
  const response = await serve({ "a.ts": { handler: { GET } } })("/a", { method: "HEAD" });
  assert.deepEqual([response.headers.get("etag"), response.body, cancelled], ["1", null, true]);
});

Deno.test("middleware runs from the top down, on state that no other request sees", async () => {
  const ask = serve({
    "a/b/_middleware.ts": marking("3"),
    "a/_middleware.ts": marking("2"),
    "_middleware.ts": marking("1"),
    "a/b/c.ts": echo("c"),
    "ab.ts": echo("ab"),
  });
  assert.deepEqual(await (await ask("/a/b/c")).json(), ["c123", {}]);
  assert.deepEqual(await (await ask("/ab")).json(), ["ab1", {}]);
});

Deno.test("an error passes its middleware, and an unknown address only the top one", async () => {
  const noting = (mark: string): RouteModule<State> => ({
    default: define.middleware((ctx) => ctx.next().finally(() => passed += mark)),
  });
  let passed = "";
  const ask = serve({
    "_middleware.ts": noting("1"),
    "_error.ts": errorRoute,
    "api/_middleware.ts": noting("2"),
    "api/broken.ts": { handler: () => assert.fail("broken") },
  });
  const expected = { "/api/broken": [418, "21"], "/api/no": [404, "1"], "/_error": [404, "1"] };
  for (const [path, outcome] of Object.entries(expected)) {
    passed = "";
    assert.deepEqual([(await ask(path)).status, passed], outcome, path);
  }
});

Deno.test("a page reads the context of _layout and not of _app, and neither has its data", async () => {
  const Given = createContext("nothing");
  const giving = (name: string): RouteModule<State> => ({
    default: define.page(({ Component, data }) => (
      <Given.Provider value={`${name} ${data}`}>
        <Component />
      </Given.Provider>
    )),
  });
  const page = { handler: () => ({ data: 1 }), default: define.page(() => useContext(Given)) };
  const textIn = async (file: string): Promise<string> =>
    await (await serve({ [file]: giving(file), "index.tsx": page })("/")).text();
  assert.equal(await textIn("_layout.tsx"), "<!DOCTYPE html>_layout.tsx null");
  assert.equal(await textIn("_app.tsx"), "<!DOCTYPE html>nothing");
});

Deno.test("what the top middleware throws reaches _error too", async () => {
  const ask = serve({
    "_middleware.ts": { default: define.middleware(() => assert.fail("refused")) },
    "_error.ts": errorRoute,
  });
  assert.match(await (await ask("/")).text(), /refused/);
});

Deno.test("a page renders inside _app with its head, and with no script", async () => {
  const handler = define.handlers({ GET: () => ({ data: "$& </head>", status: 201 }) });
  const page = define.page<typeof handler>(({ data }) => (
    <p>
      <Head>
        <title>{data}</title>
      </Head>
      {data}
    </p>
  ));
  const response = await serve({ "_app.tsx": shell, "index.tsx": { handler, default: page } })("/");
  const text = "$&amp; &lt;/head>";
  assert.equal(response.status, 201);
  assert.equal(
    await response.text(),
    `<!DOCTYPE html><html><head><title>${text}</title></head><body><p>${text}</p></body></html>`,
  );
});

Deno.test("an island carries its props, which must be JSON", async () => {
  const Inner = (): JSX.Element => <b>in</b>;
  const Outer = (_: { value: unknown }): JSX.Element => <Inner />;
  const render = async (value: unknown): Promise<string> => {
    const page = { default: define.page(() => <Outer value={value} />) };
    const ask = serve(
      { "_app.tsx": shell, "_error.ts": errorRoute, "index.tsx": page },
      { "outer.tsx": { default: Outer }, "inner.tsx": { default: Inner } },
    );
    return await (await ask("/")).text();
  };
  const html = await render("<");
  assert.ok(html.includes(`<script type="module" src="/assets/client.js"></script></head>`));
  assert.ok(html.includes(
    `<div data-island="outer.tsx" data-props="{&quot;value&quot;:&quot;&lt;&quot;}"><b>in</b></div>`,
  ));
  for (const value of [new Date(0), new Map(), NaN, () => 1]) {
    assert.match(await render(value), /Cannot pass "value" to the island outer.tsx/);
  }
});

Deno.test("an asset is sent once, and then only confirmed", async () => {
  const ask = serve({ "_error.ts": errorRoute });
  const first = await ask("/assets/a.css");
  assert.equal(first.headers.get("content-type"), "text/css; charset=utf-8");
  assert.equal(await first.text(), "a");
  const holding = (tag: string) => ask("/assets/a.css", { headers: { "if-none-match": tag } });
  assert.equal((await holding(first.headers.get("etag")!)).status, 304);
  assert.equal((await holding(`"older"`)).status, 200);
  assert.equal(await (await ask("/assets/..%2Fapp.ts")).text(), "not_found");
});
