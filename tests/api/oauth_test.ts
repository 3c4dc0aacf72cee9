import assert from "node:assert/strict";
import { testGitHub } from "../support/github.ts";
import { testHall } from "../support/hall.ts";
import { ownerApiOf } from "../support/owners.ts";

const ACCOUNT = { id: 501, login: "First-Login" };

async function signInWorld(settings = {}) {
  const stack = new AsyncDisposableStack();
  const clock = { now: Date.now() };
  const github = stack.use(testGitHub(clock));
  const t = stack.use(await testHall({ clock, github: github.settings, ...settings }));

  /** A browser, as far as its cookies go. */
  function browser() {
    const jar = new Map();
    const nameOf = (kind) => jar.keys().find((name) => name.includes(kind));
    async function visit(address) {
      const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
      const response = await fetch(new URL(address, t.url), {
        redirect: "manual",
        headers: { cookie },
      });
      await response.body?.cancel();
      for (const line of response.headers.getSetCookie()) {
        const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
        value ? jar.set(name, value) : jar.delete(name);
      }
      return response;
    }
    const begin = async (account) =>
      github.approve((await visit("/auth/github")).headers.get("location"), account);
    async function owner() {
      const token = jar.get(nameOf("session"));
      return token && (await ownerApiOf(t, token).manage("owner.get", {})).owner;
    }
    return {
      jar,
      nameOf,
      visit,
      begin,
      owner,
      async signIn(account) {
        assert.equal((await visit(await begin(account))).headers.get("location"), "/account");
        return owner();
      },
      async expectRefused(callback, status = 400) {
        assert.equal((await visit(callback)).status, status);
        assert.equal(await owner(), undefined);
      },
    };
  }
  return { t, github, browser, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("an owner is its GitHub id: a new login keeps it, and its old login gets another", async () => {
  await using world = await signInWorld();
  const first = await world.browser().signIn(ACCOUNT);
  assert.deepEqual([first.name, first.github], ["first-login", 501]);
  assert.deepEqual(await world.browser().signIn({ ...ACCOUNT, login: "second-login" }), first);
  const newcomer = await world.browser().signIn({ ...ACCOUNT, id: 502 });
  assert.notEqual(newcomer.name, first.name);
  assert.equal(newcomer.github, 502);
});

Deno.test("a wrong or missing state is refused before the code is spent", async () => {
  await using world = await signInWorld();
  const browser = world.browser();
  const callback = await browser.begin(ACCOUNT);
  callback.searchParams.set("state", "guessed");
  await browser.expectRefused(callback);
  callback.searchParams.delete("state");
  await browser.expectRefused(callback);
  assert.equal(world.github.oauth.tokens.size, 0);
});

Deno.test("a callback works once, even with a copy of the cookie", async () => {
  await using world = await signInWorld();
  const [browser, copy] = [world.browser(), world.browser()];
  const callback = await browser.begin(ACCOUNT);
  for (const [name, value] of browser.jar) copy.jar.set(name, value);
  await browser.visit(callback);
  assert.equal((await browser.owner()).github, ACCOUNT.id);
  assert.equal((await browser.visit(callback)).status, 401);
  await copy.expectRefused(callback);
  assert.equal(world.github.oauth.tokens.size, 1);
});

Deno.test("a callback is no good in another browser, even under that browser's state", async () => {
  await using world = await signInWorld();
  const callback = await world.browser().begin(ACCOUNT);
  const other = world.browser();
  await other.expectRefused(callback, 401);
  const own = await other.begin({ id: 9, login: "other" });
  await other.expectRefused(callback);
  callback.searchParams.set("state", own.searchParams.get("state"));
  await other.expectRefused(callback);
  assert.equal(world.github.oauth.tokens.size, 0);
});

Deno.test("a wrong verifier, a refusal at GitHub and an outage sign nobody in", async () => {
  await using world = await signInWorld();
  const browser = world.browser();
  const callback = await browser.begin(ACCOUNT);
  const name = browser.nameOf("github");
  browser.jar.set(name, browser.jar.get(name).replace(/\..*/, `.${"v".repeat(43)}`));
  await browser.expectRefused(callback);
  await browser.expectRefused(await browser.begin(undefined));
  assert.equal(world.github.oauth.tokens.size, 0);
  world.github.tamper = () => new Response(null, { status: 502 });
  await browser.expectRefused(await browser.begin(ACCOUNT), 503);
});

Deno.test("a private hall does not admit a GitHub account that it does not know", async () => {
  await using world = await signInWorld({ private: true });
  const browser = world.browser();
  await browser.expectRefused(await browser.begin(ACCOUNT), 403);
  assert.equal(world.github.oauth.tokens.size, 1);
});

Deno.test("GitHub's token is used once, and is nowhere in KV or in a cookie", async () => {
  const folder = await Deno.makeTempDir();
  try {
    let token;
    {
      await using world = await signInWorld({ kv: `${folder}/kv` });
      const browser = world.browser();
      await browser.signIn(ACCOUNT);
      [token] = world.github.oauth.tokens.keys();
      assert.deepEqual(world.github.requests.map(({ url }) => url.pathname), ["/api/user"]);
      assert(![...browser.jar.values()].join().includes(token));
    }
    // The files themselves, so that a value that was written and then deleted shows too.
    const stored = [...Deno.readDirSync(folder)]
      .map(({ name }) => Deno.readTextFileSync(`${folder}/${name}`)).join();
    assert(stored.includes("first-login"));
    assert(!stored.includes(token));
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
});
