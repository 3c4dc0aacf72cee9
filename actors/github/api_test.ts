import assert from "node:assert/strict";
import * as z from "zod";
import { testGitHub } from "../../tests/support/github.ts";
import { describedReply, expectDescribed } from "../../tests/support/github_spec.ts";
import { GitHub } from "./api.ts";
import { Pace } from "./pace.ts";

const Repo = z.object({ id: z.int() });
const Files = z.array(z.object({ filename: z.string() }));
const [REPO, FILES] = ["/repos/team/app", "/repos/team/app/pulls/1/files"];

function scene(settings = {}) {
  const clock = { now: 1_800_000_000_000 };
  const github = testGitHub(clock);
  const repo = github.repo("team/app");
  repo.open({ files: Array.from({ length: 250 }, (_, n) => `${n}.js`) });
  const api = new GitHub({ ...github.settings, ...settings }, () => clock.now);
  return Object.assign(github, { clock, api, app: repo });
}

Deno.test("the test GitHub cannot say what GitHub's description rules out", () => {
  const route = "/repos/{owner}/{repo}/pulls/{pull_number}";
  const pull = describedReply(route, 200, { number: 3 });
  assert.throws(() => expectDescribed(route, 200, { ...pull, head: undefined }), /head/);
  assert.throws(() => describedReply(route, 200, { state: "merged" }), /state/);
  assert.throws(() => describedReply(route, 200, { user: { id: "7" } }), /user\/id/);
  assert.throws(() => describedReply(route, 200, { changedFiles: 1 }), /no field/);
});

Deno.test("lists are paged up to a bound, and a rename is followed", async () => {
  await using github = scene();
  github.app.name = "team/renamed";
  const sizes = async (most) => (await github.api.pages(FILES, Files, most)).map((p) => p.length);
  assert.deepEqual(await sizes(3000), [100, 100, 50]);
  assert.deepEqual(await sizes(200), [100, 100]);
  assert.equal(await github.api.get("/repos/team/other", Repo), undefined);
});

Deno.test("it reads with the token, else as the OAuth app, else as nobody", async () => {
  const cases = [
    [{ token: "t0ken" }, "Bearer t0ken"],
    [{}, `Basic ${btoa("test-app:test-app-secret")}`],
    [{ clientSecret: undefined }, null],
  ];
  for (const [settings, expected] of cases) {
    await using github = scene(settings);
    await github.api.get(REPO, Repo);
    assert.equal(github.requests[0].headers.get("authorization"), expected);
  }
});

Deno.test("no redirect or link leads off the API's origin", async () => {
  await using github = scene();
  await using other = scene();
  const away = `${other.settings.apiUrl}${FILES}`;
  const replies = [
    () => Response.redirect(away, 301),
    () => Response.json([], { headers: { link: `<${away}>; rel="next"` } }),
    (url) => Response.redirect(url, 307),
  ];
  for (github.tamper of replies) {
    await assert.rejects(github.api.pages(FILES, Files, 3000), { why: "unreadable" });
  }
  assert.equal(other.requests.length, 0);
});

Deno.test("a reply that is broken, refused or too large is never an answer", async () => {
  await using github = scene();
  const cases = [
    [new Response("<html>"), "unreadable"],
    [Response.json({ id: "1" }), "unreadable"],
    [Response.json({ id: 1, pad: "x".repeat(17 * 2 ** 20) }), "unreadable"],
    [Response.json({ id: 1 }, { status: 502 }), "outage"],
    [Response.json({ id: 1 }, { status: 401 }), "refused"],
    [Response.json({ message: "Forbidden" }, { status: 403 }), "refused"],
  ];
  for (const [reply, why] of cases) {
    github.tamper = () => reply;
    await assert.rejects(github.api.get(REPO, Repo), { why });
  }
});

Deno.test("closing ends a request that GitHub leaves hanging", async () => {
  await using github = scene();
  const released = Promise.withResolvers();
  github.tamper = () => (github.api.close(), released.promise);
  await assert.rejects(github.api.get(REPO, Repo), { why: "outage" }).finally(released.resolve);
});

Deno.test("each form of rate limit stops all requests for as long as it says", async () => {
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000900" };
  const cases = [
    [429, { "retry-after": "120" }, 120_000],
    [403, { "retry-after": "5" }, 5000],
    [403, spent, 900_000],
    [403, {}, 60_000],
    [429, { "retry-after": "99999999" }, 3_600_000],
  ];
  for (const [status, headers, restMs] of cases) {
    await using github = scene();
    github.tamper = () => Response.json({ message: "secondary rate limit" }, { status, headers });
    await assert.rejects(github.api.get(REPO, Repo), { why: "rate_limit" });
    github.tamper = undefined;
    github.clock.now += restMs - 1;
    await assert.rejects(github.api.pages(FILES, Files, 100), { why: "rate_limit" });
    assert.equal(github.requests.length, 1);
    github.clock.now += 1;
    assert.deepEqual(await github.api.get(REPO, Repo), { id: 1 });
  }
});

Deno.test("a secondary limit that goes on doubles the rest, until a good reply", async () => {
  await using github = scene();
  const restsFor = async (minutes) => {
    github.tamper = () => Response.json({ message: "secondary rate limit" }, { status: 403 });
    const sent = github.requests.length;
    await assert.rejects(github.api.get(REPO, Repo), { why: "rate_limit" });
    github.clock.now += minutes * 60_000 - 1;
    await assert.rejects(github.api.get(REPO, Repo), { why: "rate_limit" });
    assert.equal(github.requests.length, sent + 1, `${minutes} minutes`);
    github.clock.now += 1;
    github.tamper = undefined;
  };
  for (const minutes of [1, 2, 4, 8, 16, 32, 60, 60]) await restsFor(minutes);
  await github.api.get(REPO, Repo);
  for (const minutes of [1, 2]) await restsFor(minutes);
});

Deno.test("it stops at the last request of the allowance, before it is refused", async () => {
  await using github = scene();
  github.rate.limit = 2;
  await assert.rejects(github.api.pages(FILES, Files, 3000), { why: "rate_limit" });
  assert.equal(github.requests.length, 2);
});

Deno.test("however many wait, polling settles at half the allowance, and none starves", () => {
  for (const [allowance, waiting] of [[60, 1], [60, 4], [5000, 1], [5000, 200]]) {
    let now = 0;
    const pace = new Pace(() => now);
    pace.heed(new Headers({ "x-ratelimit-limit": `${allowance}` }), false);
    const looks = Array(waiting).fill(0);
    for (; now < 6 * 3_600_000; now += 10_000) {
      for (const n of looks.keys()) if (pace.takeLook(`${n}`) && now >= 2 * 3_600_000) looks[n]++;
    }
    assert(Math.min(...looks) > 0);
    assert(looks.reduce((a, b) => a + b) * 6 / 4 <= allowance * 0.55, `${allowance}, ${waiting}`);
  }
});

Deno.test("a burst is cut at 600 requests a minute", () => {
  let now = 1e12;
  const pace = new Pace(() => now);
  assert.equal(Array.from({ length: 1000 }, () => pace.takeRequest()).filter(Boolean).length, 600);
  now += 60_000;
  assert(pace.takeRequest());
});

Deno.test("an address that would expose the credentials is refused before any request", () => {
  for (const apiUrl of ["http://api.example", "api.example", "https://a:b@api.example", ""]) {
    assert.throws(() => new GitHub({ apiUrl }, Date.now), { code: "invalid_input" });
  }
});
