import assert from "node:assert/strict";
import { Hono } from "hono";
import { APP, OAuthServer } from "./github_oauth.ts";
import { describedReply } from "./github_spec.ts";

const HOUR_MS = 3_600_000;
const MOST_FILES = 3000;
const NOT_FOUND = { status: 404, body: { message: "Not Found" } };

export const ACTIONS_APP = 15368;
export const newCommit = () => crypto.getRandomValues(new Uint8Array(20)).toHex();
const instant = (ms) => new Date(ms).toISOString().replace(/\.\d+/, "");

/** A repository, which a test changes in place. */
class Repository {
  pulls = [];
  runs = [];
  statuses = [];

  constructor(public id, public name, private now) {}

  /** Opens a pull request. `files` holds paths, or entries as GitHub lists them. */
  open(fields) {
    const pull = {
      number: this.pulls.length + 1,
      base: "main",
      head: newCommit(),
      headRepoId: this.id + 1000,
      state: "open",
      draft: false,
      merged: false,
      body: null,
      files: ["src/main.js"],
      createdAt: this.now(),
      updatedAt: this.now(),
      ...fields,
    };
    this.pulls.push(pull);
    return pull;
  }

  /** Reports a check run, which is running if `conclusion` is null. It replaces its suite's last. */
  check(sha, name, conclusion, { app = ACTIONS_APP, suite = 1, workflow, event = "push" } = {}) {
    workflow ??= ".github/workflows/ci.yml";
    const id = this.runs.length + 1;
    this.runs.push({ id, sha, name, conclusion, app, suite, workflow, event });
  }

  status(sha, context, state) {
    this.statuses.push({ id: this.statuses.length + 1, sha, context, state });
  }
}

const latest = (items, keyOf) => [...new Map(items.map((item) => [keyOf(item), item])).values()];

/** What lies under `/repos/{owner}/{repo}`. `page` cuts a list to the page that was asked for. */
const ENDPOINTS = {
  "": (repo) => ({ id: repo.id, full_name: repo.name }),
  "/pulls/{pull_number}": (repo, { pull }) =>
    pull && {
      number: pull.number,
      state: pull.state,
      draft: pull.draft,
      merged: pull.merged,
      body: pull.body,
      user: { id: pull.author.id, login: pull.author.login },
      created_at: instant(pull.createdAt),
      updated_at: instant(pull.updatedAt),
      changed_files: pull.changedFiles ?? pull.files.length,
      base: { ref: pull.base, repo: { id: repo.id, full_name: repo.name } },
      head: { sha: pull.head, repo: { id: pull.headRepoId } },
    },
  "/pulls/{pull_number}/files": (_, { pull, page }) =>
    pull && page(pull.files.slice(0, MOST_FILES))
      .map((file) => typeof file === "string" ? { filename: file, status: "modified" } : file),
  "/commits/{ref}/check-runs": (repo, { ref, page }) => {
    const runs = latest(repo.runs.filter(({ sha }) => sha === ref), (r) => `${r.suite} ${r.name}`);
    const check_runs = page(runs).map(({ id, name, conclusion, app, suite }) => ({
      id,
      name,
      conclusion,
      head_sha: ref,
      status: conclusion ? "completed" : "in_progress",
      app: { id: app },
      check_suite: { id: suite },
    }));
    return { total_count: runs.length, check_runs };
  },
  "/commits/{ref}/status": (repo, { ref, page }) => {
    const all = latest(repo.statuses.filter(({ sha }) => sha === ref), ({ context }) => context);
    const has = (...states) => all.some(({ state }) => states.includes(state));
    const unfinished = all.length === 0 || has("pending");
    return {
      sha: ref,
      state: has("error", "failure") ? "failure" : unfinished ? "pending" : "success",
      total_count: all.length,
      statuses: page(all).map(({ id, context, state }) => ({ id, context, state })),
    };
  },
  "/actions/runs": (repo, { query, page }) => {
    const runs = repo.runs.filter(({ sha, app }) => sha === query.head_sha && app === ACTIONS_APP);
    const suites = latest(runs, ({ suite }) => suite);
    const workflow_runs = page(suites)
      .map(({ suite, sha, workflow, event, conclusion }) => ({
        id: suite,
        check_suite_id: suite,
        head_sha: sha,
        path: workflow,
        event,
        status: conclusion ? "completed" : "in_progress",
      }));
    return { total_count: suites.length, workflow_runs };
  },
};

/**
 * A GitHub on loopback, on the test's clock. Give its `settings` to a hall, and use it with
 * `await using`. Each API reply that it makes is checked against GitHub's OpenAPI description.
 */
export function testGitHub(clock = { now: Date.now() }) {
  const now = () => clock.now;
  const oauth = new OAuthServer(now);
  const faults = [];
  const app = new Hono();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, app.fetch);
  const url = `http://127.0.0.1:${server.addr.port}`;
  let repositories = 0;
  const github = {
    url,
    oauth,
    settings: { apiUrl: `${url}/api`, webUrl: url, ...APP },
    /** By name, in lower case. A renamed repository stays under its old name too. */
    repos: new Map(),
    /** Each API request so far: `{ url, headers }`. */
    requests: [],
    rate: { limit: 5000, used: 0, resetAt: 0 },
    /** Given each API request's URL and honest reply, it may return another, which is not checked. */
    tamper: undefined,
    repo(name) {
      const repo = new Repository(++repositories, name, now);
      github.repos.set(name.toLowerCase(), repo);
      return repo;
    },
    /** Follows a sign-in address as `account` would, and gives the address that GitHub sends it to. */
    async approve(address, account) {
      assert.equal(new URL(address).origin, url);
      oauth.visitor = account;
      const response = await fetch(address, { redirect: "manual" });
      assert.equal(response.status, 302, await response.text());
      return new URL(response.headers.get("location"));
    },
    async [Symbol.asyncDispose]() {
      await server.shutdown();
      if (faults.length > 0) {
        throw new AggregateError(faults, `The test GitHub broke: ${faults[0]}`);
      }
    },
  };

  const api = (route, answer) => async (c) => {
    const { headers: sent } = c.req.raw;
    assert.equal(sent.get("x-github-api-version"), "2022-11-28");
    const asked = new URL(c.req.url);
    github.requests.push({ url: asked, headers: sent });
    const { rate } = github;
    if (now() >= rate.resetAt) Object.assign(rate, { used: 0, resetAt: now() + HOUR_MS });
    const headers = new Headers({
      "x-ratelimit-limit": rate.limit,
      "x-ratelimit-remaining": Math.max(0, rate.limit - ++rate.used),
      "x-ratelimit-reset": Math.ceil(rate.resetAt / 1000),
    });
    const { status = 200, body } = rate.used > rate.limit
      ? { status: 403, body: { message: "API rate limit exceeded" } }
      : answer(c, headers);
    const honest = Response.json(describedReply(route, status, body), { status, headers });
    return await github.tamper?.(asked, honest) ?? honest;
  };

  app.onError((error) => (faults.push(error), new Response(null, { status: 500 })));
  app.get("/login/oauth/authorize", (c) => oauth.authorize(new URL(c.req.url)));
  app.post("/login/oauth/access_token", (c) => oauth.redeem(c.req.raw));
  app.get(
    "/api/user",
    api("/user", (c) => {
      const account = oauth.tokens.get(c.req.header("authorization")?.replace("Bearer ", ""));
      if (!account) return { status: 401, body: { message: "Bad credentials" } };
      return { body: { id: account.id, login: account.login, user_view_type: "public" } };
    }),
  );
  for (const [tail, endpoint] of Object.entries(ENDPOINTS)) {
    const route = `/repos/{owner}/{repo}${tail}`;
    const handler = api(route, (c, headers) => {
      const { owner, repo: name, id, pull_number, ref } = c.req.param();
      const full = `${owner}/${name}`.toLowerCase();
      const repo = id ? github.repos.values().find((r) => r.id === +id) : github.repos.get(full);
      if (!repo) return NOT_FOUND;
      // GitHub's own links name a repository by its id.
      const byId = new URL(c.req.url.replace(/repos\/[^/]+\/[^/?]+/, `repositories/${repo.id}`));
      if (!id && repo.name.toLowerCase() !== full) {
        headers.set("location", byId.href);
        return { status: 301, body: { message: "Moved Permanently", url: byId.href } };
      }
      const page = (items) => pageOf(items, byId, headers);
      const pull = repo.pulls[pull_number - 1];
      const body = endpoint(repo, { pull, ref, page, query: c.req.query() });
      return body ? { body } : NOT_FOUND;
    });
    for (const path of [route, `/repositories/{id}${tail}`]) {
      app.get(`/api${path.replace(/\{(\w+)\}/g, ":$1")}`, handler);
    }
  }
  return github;
}

function pageOf(items, url, headers) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const page = Number(url.searchParams.get("page") ?? 1);
  const link = (rel, to) => {
    url.searchParams.set("page", to);
    headers.append("link", `<${url}>; rel="${rel}"`);
  };
  if (page > 1) link("prev", page - 1);
  if (page * size < items.length) link("next", page + 1);
  return items.slice((page - 1) * size, page * size);
}
