import assert from "node:assert/strict";
import { testGitHub } from "../../tests/support/github.ts";
import { GitHubSignIn } from "./sign_in.ts";

const ACCOUNT = { id: 7, login: "Helper-Owner" };

async function begun(github, account, settings = {}) {
  const signIn = new GitHubSignIn({ ...github.settings, ...settings });
  const back = `${github.url}/callback`;
  const pending = await signIn.begin(back);
  const callback = await github.approve(pending.url, account);
  const finish = (change) => signIn.finish(callback, back, { ...pending, ...change });
  return { pending, callback, finish };
}

Deno.test("a sign-in asks for no scope, gives only id and login, and works once", async () => {
  await using github = testGitHub();
  const { pending, callback, finish } = await begun(github, ACCOUNT);
  assert(!new URL(pending.url).searchParams.has("scope"));
  assert(!pending.url.includes(pending.verifier));
  callback.searchParams.set("iss", `${github.url}/login/oauth`);
  assert.deepEqual(await finish(), ACCOUNT);
  await assert.rejects(finish(), { code: "invalid_input", message: /used up/ });
});

Deno.test("a wrong state, issuer, verifier or secret, a refusal and an old code get no token", async () => {
  const clock = { now: Date.now() };
  await using github = testGitHub(clock);
  const fresh = (settings) => begun(github, ACCOUNT, settings);
  const notOurs = { code: "invalid_input", message: /this browser/ };
  for (const state of ["other", ""]) {
    await assert.rejects((await fresh()).finish({ state }), notOurs);
  }
  for (const [name, value] of [["iss", "https://other.example"], ["code", ""]]) {
    const { callback, finish } = await fresh();
    callback.searchParams.set(name, value);
    await assert.rejects(finish(), notOurs);
  }
  await assert.rejects((await fresh()).finish({ verifier: "v".repeat(43) }), /GitHub refused/);
  await assert.rejects((await fresh({ clientSecret: "wrong" })).finish(), { code: "internal" });
  await assert.rejects((await begun(github, undefined)).finish(), /declined/);
  const slow = await fresh();
  clock.now += 600_000;
  await assert.rejects(slow.finish(), /too old/);
  assert.equal(github.oauth.tokens.size, 0);
});

Deno.test("a broken reply is a refusal that does not carry the token", async () => {
  await using github = testGitHub();
  await using other = testGitHub();
  const expectBusy = async () => {
    const error = await (await begun(github, ACCOUNT)).finish().catch((error) => error);
    assert.equal(error.code, "busy");
    assert.doesNotMatch(Deno.inspect(error, { depth: 9 }), /token-/);
  };
  const profiles = [
    () => new Response(null, { status: 503 }),
    () => Response.json({ id: "7", login: "x" }),
    () => Response.redirect(`${other.settings.apiUrl}/user`),
  ];
  for (github.tamper of profiles) await expectBusy();
  assert.equal(other.requests.length, 0);
  github.oauth.redeem = () => Response.json({ access_token: "token-1" });
  await expectBusy();
});

Deno.test("without an OAuth app there is no sign-in", async () => {
  await using github = testGitHub();
  const signIn = new GitHubSignIn({ ...github.settings, clientSecret: undefined });
  assert.equal(signIn.available, false);
  await assert.rejects(signIn.begin(github.url), { code: "not_found" });
});
