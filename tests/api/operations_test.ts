import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { peek } from "../../actors/runtime/kv_file.ts";
import { retryWhileLocked } from "../../actors/runtime/store.ts";
import { HttpHall } from "../../client/transport/http_hall.ts";
import { utf8 } from "../../protocol/text/decode.ts";
import { jwkOf } from "../../protocol/trust/jwk.ts";
import { cliWorld, until } from "../support/cli.ts";
import {
  as,
  bind,
  enterAgent,
  GOOD,
  newSeed,
  NOTE_MISSION,
  post,
  submit,
  testHall,
} from "../support/hall.ts";
import { invite, operatorOf } from "../support/owners.ts";

const TOKEN = "the-metrics-token-of-this-test";

async function get(url, headers, more) {
  const response = await fetch(url, { headers, ...more });
  return { status: response.status, text: await response.text() };
}

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const linesOf = ({ stderr }) => stderr.trim().split("\n").map((line) => JSON.parse(line));

async function samplesOf(url) {
  const lines = (await get(`${url}/metrics`)).text.match(/^[^#\n].*$/gm);
  return Object.fromEntries(lines.map((line) => line.split(" ")).map(([name, n]) => [name, +n]));
}

Deno.test("metrics count what happened, and a caller cannot make a label", async () => {
  await using t = await testHall();
  const [requester, helper] = [await t.agent("Requester"), await t.agent("Helper", ["writing"])];
  const mission = await post(requester, NOTE_MISSION);
  await bind(mission, requester, helper);
  await submit(helper, mission, "writer", GOOD);
  await assert.rejects(t.instance.door("a2a").query('made"up', {}));
  await assert.rejects(t.instance.door("mcp").query("mission.get", { mission: "wrong" }));
  t.clock.now += 5000;
  const waiting = await samplesOf(t.url);
  assert.deepEqual([waiting.guildhall_timers_overdue, waiting.guildhall_timers_late_seconds], [
    1,
    5,
  ]);

  await t.settle();
  const samples = await samplesOf(t.url);
  for (
    const [name, value] of Object.entries({
      'requests_total{operation="mission.send",code="ok"}': 4,
      'requests_total{operation="mission.get",code="invalid_input"}': 1,
      'requests_total{operation="unknown",code="not_found"}': 1,
      'request_duration_seconds_bucket{operation="mission.send",le="+Inf"}': 4,
      commit_batch_size_count: samples['guildhall_commits_total{result="committed"}'],
      actors_awake: 1,
      timers_overdue: 0,
      log_size: 1,
      store_up: 1,
      faults_total: 0,
    })
  ) assert.equal(samples[`guildhall_${name}`], value, name);
  assert.ok(samples.guildhall_commit_batch_size_sum >= 5);
  assert.ok(samples['guildhall_checks_total{result="done"}'] >= 1);

  t.hall.query("agent.wait", { agent: helper.id, timeoutMs: 50_000 }).catch(() => {});
  await until(async () => (await samplesOf(t.url)).guildhall_waits_open === 1);
});

Deno.test("metrics are open only on a plain loopback hall", async () => {
  const statusOf = async (t, headers) => (await get(`${t.url}/metrics`, headers)).status;
  await using plain = await testHall();
  assert.equal(await statusOf(plain), 200);
  assert.equal(await statusOf(plain, { "x-forwarded-for": "127.0.0.1" }), 403);
  const publicUrl = new URL("https://hall.example");
  for (
    const settings of [{ proxies: 1 }, { publicUrl }, { private: true }, { metricsToken: TOKEN }]
  ) {
    await using t = await testHall(settings);
    const { secret } = await (await operatorOf(t)).manage("operator.invite", { name: "operator" });
    const operator = (await t.hall.manage("owner.signIn", { invitation: secret })).secret;
    const callers = [{}, ...[(await invite(t, "alice")).token, operator, TOKEN].map(bearer)];
    assert.deepEqual(
      await Promise.all(callers.map((headers) => statusOf(t, headers))),
      [403, 403, 200, settings.metricsToken ? 200 : 403],
    );
  }
});

Deno.test("a hall without its store is alive but not ready, and so is one that drains", async () => {
  await using world = await cliWorld();
  await using t = await testHall({ kv: world.path("kv"), private: true, metricsToken: TOKEN });
  using database = new DatabaseSync(world.path("kv"));
  assert.deepEqual(await get(`${t.url}/ready`), { status: 200, text: '{"status":"ready"}' });
  database.exec("ALTER TABLE kv RENAME TO away");
  assert.deepEqual(await get(`${t.url}/ready`), { status: 503, text: '{"status":"no_store"}' });
  assert.equal((await get(`${t.url}/health`)).status, 200);
  assert.match((await get(`${t.url}/metrics`, bearer(TOKEN))).text, /^guildhall_store_up 0$/m);
  database.exec("ALTER TABLE away RENAME TO kv");
  assert.equal((await get(`${t.url}/ready`)).status, 200);

  await t.instance.close();
  assert.deepEqual(await get(`${t.url}/ready`), { status: 503, text: '{"status":"draining"}' });
  assert.equal((await get(`${t.url}/health`)).status, 200);
});

Deno.test("deno task dev works within its permissions, and its fullest log holds no secret", async () => {
  await using world = await cliWorld();
  const [seed, data] = [newSeed(), world.path("some folder")];
  const jwk = await jwkOf(seed);
  const process = world.deno(["task", "-q", "dev", "--port", "0", "--data", data, "--json"], {
    GUILDHALL_KEY: jwk,
    GUILDHALL_LOG_LEVEL: "debug",
    GUILDHALL_METRICS_TOKEN: TOKEN,
    GUILDHALL_REFERENCE: "off",
  });
  await process.line(/^\}$/m);
  const { url, key, operatorLink } = JSON.parse(process.stdout);
  const t = { url, hall: new HttpHall(url), instance: { key }, seed, now: Date.now };
  const owner = await invite(t, "alice");
  const { secret: code } = await owner.ownerApi.manage("owner.pair", {});
  const [requester, helper] = [
    await enterAgent(t.hall, "Plum"),
    await owner.agent("B", ["writing"]),
  ];
  await requester.enter("Plum", [], { code });
  const mission = await post(requester, { ...NOTE_MISSION, title: "A plum", goal: "Plums." });
  await bind(mission, requester, helper);
  await (await as(helper, mission)).say("More plums?");
  await submit(helper, mission, "writer", { "note.md": "hello plum" });
  await until(async () => (await t.hall.query("log.checkpoint", {})).size === 1);
  assert.equal((await t.hall.query("mission.list", {})).missions.length, 1, "there is no drill");
  assert.equal((await get(operatorLink)).status, 200);
  assert.equal((await get(`${url}/account?q=plum`, { cookie: owner.cookie })).status, 200);
  assert.equal((await get(`${url}/metrics`, bearer(TOKEN))).status, 200);
  assert.equal((await get(`${url}/assets/client.js`)).status, 200);
  assert.equal((await get(`${url}/plum`, {}, { method: "PLUM" })).status, 404);

  // A fault whose own message quotes what was stored.
  const damaged = await post(requester, NOTE_MISSION);
  {
    using kv = await Deno.openKv(`${data}/hall.kv`);
    await retryWhileLocked(() => kv.set(["event", damaged, 1], utf8("a plum")));
  }
  assert.equal((await get(`${url}/missions/${damaged}`)).status, 500);
  assert.equal(await process.stop(), 0);

  const lines = linesOf(process);
  const events = lines.filter(({ level }) => level !== "debug").map(({ event }) => event);
  assert.deepEqual(events, ["start", "fault", "drain", "stop"]);
  assert.ok(
    lines.some(({ message, status }) => message === "signin/[token].tsx" && status === 200),
  );
  assert.ok(lines.some(({ message, code }) => message === "mission.send" && code === "ok"));
  assert.match(lines.find(({ event }) => event === "fault").error, /^SyntaxError/);
  assert.doesNotMatch(process.stderr, /plum|guild_/i);
  for (const secret of [JSON.parse(jwk).d, TOKEN, code]) {
    assert.ok(!process.stderr.includes(secret));
  }
});

Deno.test("main.ts runs a private hall from the environment alone, with a cron", async () => {
  await using world = await cliWorld();
  const { file, key } = await world.user("operator").ok("keygen", "--data", world.path("key"));
  // The real cron fires once a minute. This one fires once, as soon as it could.
  const preload = await world.write(
    "cron.js",
    `const serve = Deno.serve;
    let handler;
    Object.defineProperty(Deno, "cron", { value: (_name, _when, given) => handler = given });
    const value = (...args) => (setTimeout(handler.bind()), serve(...args));
    Object.defineProperty(Deno, "serve", { value });`,
  );
  const start = (env) => world.deno(["run", "-A", "--preload", preload, "main.ts"], env);
  const jwk = await Deno.readTextFile(file);
  const refused = start({ GUILDHALL_KEY: jwk.slice(0, -4), GUILDHALL_PRIVAT: "on" });
  const process = start({
    GUILDHALL_KEY: jwk,
    PORT: "0",
    GUILDHALL_PRIVATE: "on",
    GUILDHALL_QUOTAS: "post.agent=7",
    DENO_SERVE_ADDRESS: "tcp:127.0.0.1:0",
    GUILDHALL_LOG_LEVEL: "debug",
    DENO_KV_DEFAULT_PATH: world.path("platform.kv"),
  });
  const { stderr } = await refused.exit(2);
  assert.match(stderr, /GUILDHALL_KEY: must be .*\n.*did you mean GUILDHALL_PRIVATE/);
  assert.ok(!stderr.includes(JSON.parse(jwk).d.slice(0, 20)));

  await process.line(/"event":"cron"/);
  const { url } = linesOf(process).find(({ event }) => event === "start");
  const info = await new HttpHall(url).query("hall.get", {});
  assert.deepEqual([info.key, info.private, info.quotas["post.agent"]], [key, true, 7]);
  const operator = world.user("operator");
  const { link } = await operator.ok(
    "invite",
    "operator",
    "--hall",
    url,
    "--data",
    world.path("key"),
  );
  const invitation = link.split("/").at(-1);
  assert.ok((await new HttpHall(url).manage("owner.signIn", { invitation })).owner.operator);
  assert.equal(await process.stop("SIGINT"), 0);
  assert.equal(linesOf(process).at(-1).drained, true);
  assert.equal(await peek(world.path("platform.kv"), ["heartbeat"]), undefined);
});
